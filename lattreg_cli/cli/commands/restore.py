"""lattreg restore"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lattreg_cli.cli.conversion_options import destination
from lattreg_cli.cli.options import PATH, json_option
from lattreg_cli.cli.output import say, show_result

if TYPE_CHECKING:
    from lattreg_cli.restoration.blur import Blur
    from lattreg_cli.restoration.choice import Choice

MAX_SIGMA = 1e9


def _blur(ctx: click.Context, option: click.Parameter, text: str | None) -> "Blur | None":
    from lattreg_cli.restoration.blur import Blur

    try:
        return None if text is None else Blur.parse(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def _sigma(ctx: click.Context, option: click.Parameter, sigma: float | None) -> float | None:
    if sigma is not None and not 0 <= sigma <= MAX_SIGMA:  # click's FloatRange lets NaN through
        raise click.BadParameter("give a standard deviation of 0 or more, in the image's own levels")
    return sigma


@click.command("restore")
@click.argument("image", type=PATH)
@click.option(
    "-o", "--output", metavar="PATH", help="File or folder.  [default: IMAGE.restored.tif, or .png for a PNG]"
)
@click.option(
    "--blur",
    metavar="KIND:PIXELS",
    callback=_blur,
    help="Undo a known blur: motion:15 (horizontal), vertical:15 or gaussian:1.5.",
)
@click.option(
    "--sigma",
    type=float,
    callback=_sigma,
    help="The noise's standard deviation in the image's own levels, so 0-65535 at 16 bits.  [default: estimated]",
)
@json_option
def command(image: Path, output: str | None, blur: "Blur | None", sigma: float | None, as_json: bool) -> None:
    """Remove noise or a known blur from an image before printing.

    The subspace information criterion chooses the filter. A clean image is left as it is.

    \b
        lattreg restore scan.tif
        lattreg restore shaken.tif --blur motion:15 -o steady.tif
    """
    from lattreg_cli.restoration.image_file import restore_file

    folder, file = destination(output, (image,))
    restored = restore_file(image, file, blur, sigma, folder=folder)
    for note in restored.notes:
        say(f"{image}: {note}")
    lines = []
    for number, choice in enumerate(restored.choices, 1):
        place = f"{image}, page {number}" if len(restored.choices) > 1 else str(image)
        if sigma is not None and choice.estimated and not choice.blur_absent:
            say(f"{place}: holds more noise than --sigma {sigma:g}, so the measured {choice.sigma:.4g} is used")
        lines.append(f"{place}: {_sentence(choice, blur)}")
    pages = [_fields(choice) for choice in restored.choices]
    data = {"input": image, "output": restored.output, "blur": blur and str(blur), **pages[0], "pages": pages}
    show_result(as_json, data, "\n".join([*lines, f"Wrote {restored.output}"]))


def _sentence(choice: "Choice", blur: "Blur | None") -> str:
    if choice.blur_absent:
        return f"left unchanged, since it does not show the blur {blur}; check the kind, direction and size"
    noise = f"noise sigma {choice.sigma:.4g}, {'estimated' if choice.estimated else 'given'}"
    return f"{choice.filter or 'left unchanged, since no filter would improve it'} ({noise})"


def _fields(choice: "Choice") -> dict[str, Any]:
    return {
        "changed": choice.filter is not None,
        **(choice.filter.settings() if choice.filter else {"filter": "none"}),
        "sigma": choice.sigma,
        "sigma_estimated": choice.estimated,
        "blur_absent": choice.blur_absent,
    }
