"""lattreg restore"""

from pathlib import Path

import click

import lattreg_cli
from lattreg_cli.cli.options import PATH, force_option, json_option
from lattreg_cli.cli.output import say, show_result
from lattreg_cli.errors import InputError


def _blur(ctx: click.Context, option: click.Parameter, text: str | None) -> str | None:
    from lattreg_cli.restoration.blur import Blur

    try:
        return None if text is None else str(Blur.parse(text))
    except InputError as error:
        raise click.BadParameter(error.message) from error


def _sigma(ctx: click.Context, option: click.Parameter, sigma: float | None) -> float | None:
    from lattreg_cli.restoration.choice import check_sigma

    try:
        check_sigma(sigma)
    except InputError as error:
        raise click.BadParameter(error.message) from error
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
@force_option
@json_option
def command(image: Path, output: str | None, blur: str | None, sigma: float | None, force: bool, as_json: bool) -> None:
    """Remove noise or a known blur from an image before printing.

    The subspace information criterion chooses the filter. A clean image is left as it is.

    \b
        lattreg restore scan.tif
        lattreg restore shaken.tif --blur motion:15 -o steady.tif
    """
    restored = lattreg_cli.restore_image(image, output, blur=blur, sigma=sigma, force=force)
    for note in restored.notes:
        say(f"{image}: {note}")
    lines = []
    for number, choice in enumerate(restored.choices, 1):
        place = f"{image}, page {number}" if len(restored.choices) > 1 else str(image)
        if sigma is not None and choice.estimated and not choice.blur_absent:
            say(f"{place}: holds more noise than --sigma {sigma:g}, so the measured {choice.sigma:.4g} is used")
        lines.append(f"{place}: {choice}")
    pages = [choice.as_data() for choice in restored.choices]
    data = {"input": image, "output": restored.output, "blur": blur, **pages[0], "pages": pages}
    show_result(as_json, data, "\n".join([*lines, f"Wrote {restored.output}"]))
