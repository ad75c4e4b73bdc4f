"""`lattreg apply`: images to printer RGB."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import lattreg_cli
from lattreg_cli.cli.conversion_options import SOURCE_CHOICES, bpc_option, check_destination, image_intent_option
from lattreg_cli.cli.options import PATH, config_option, force_option, json_option, profile_option
from lattreg_cli.cli.output import EXIT_BAD_INPUT, progress, say, show_result
from lattreg_cli.errors import ChoiceError

if TYPE_CHECKING:
    from lattreg_cli.imaging.job import Job

_REPORTED = (
    "input",
    "status",
    "output",
    "message",
    "source",
    "pixels",
    "notes",
    "out_of_gamut",
    "unmatched",
    "output_size",
    "ppi",
)
_BAR_STEPS = 200


@click.command("apply")
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=PATH)
@profile_option
@click.option("-o", "--output", metavar="PATH", help="A .tif, .png or .jpg, or a folder.  [default: IMAGE.print.tif]")
@click.option(
    "--format",
    type=click.Choice(["tif", "jpg", "png"], case_sensitive=False),
    default="tif",
    show_default=True,
    help="The format of outputs that -o does not name.",
)
@click.option("--quality", type=click.IntRange(1, 100), default=98, show_default=True, help="JPEG quality.")
@click.option("--depth", type=click.Choice(["8", "16"]), help="Bits per channel.  [default: the image's]")
@click.option("--embed/--no-embed", default=True, show_default=True, help="Tag each output with its profile.")
@click.option("--size", metavar="SIZE", help="Resample to a print of this size, such as 8x10in, 10x15cm or A4.")
@click.option("--dpi", type=int, default=300, show_default=True, help="Pixels an inch, with --size.")
@click.option("--fill/--fit", default=False, show_default=True, help="Crop to --size, or fit inside it.")
@click.option("--suffix", metavar="TEXT", help='Follows each image\'s name; "" for none.  [default: .print]')
@click.option("--keep-location", is_flag=True, help="Keep GPS positions, serial numbers and maker notes.")
@click.option("--source", metavar="FILE", help=f"Overrides each image's own profile: {SOURCE_CHOICES}.")
@image_intent_option
@click.option("--together", is_flag=True, help="With --intent picture, fit one conversion to all the images.")
@bpc_option
@click.option("--simulate", type=PATH, metavar="FILE", help="Print what this other RGB or CMYK printer would print.")
@click.option("--proof", is_flag=True, help="Write instead IMAGE.proof.tif, an sRGB picture of the print.")
@click.option(
    "--paper-colour",
    "--paper-color",
    is_flag=True,
    help="Write a proof that shows the paper's tint. With --simulate, print the other paper's tint.",
)
@click.option("--gamut-warning", is_flag=True, help="Write a proof with unprintable colours in magenta.")
@click.option("-r", "--recursive", is_flag=True, help="Enter folders within folders, and keep their shape under -o.")
@click.option("--update", is_flag=True, help="Skip an image whose output is what this run would write.")
@force_option
@config_option
@json_option
def command(images: tuple[Path, ...], profile_path: Path | None, as_json: bool, **options: Any) -> None:
    """Convert images to a printer's RGB.

    Each IMAGE is a TIFF, PNG, JPEG, HEIC, AVIF, WebP or JPEG XL file, or a folder of them. For a lab that takes no
    printer profile, give -p sRGB or -p AdobeRGB.

    \b
      lattreg apply photo.tif -p glossy.icc
      lattreg apply orders/ -o prints/ --recursive --format jpg
      lattreg apply order/ -o lab/ -p sRGB --size 8x10in --fill --format jpg
    """
    with _quick_start():
        convert_images = lattreg_cli.convert_images
    check_destination(options["output"], images)
    _drop_unused_settings(options)
    shown = 0
    with progress(_BAR_STEPS, "Converting") as advance:

        def show(done: int, total: int) -> None:
            nonlocal shown
            advance(_BAR_STEPS * done // total - shown)
            shown = _BAR_STEPS * done // total

        try:
            batch = convert_images(images, profile_path, on_file=partial(_tell, as_json), on_progress=show, **options)
        except ChoiceError as error:
            raise click.UsageError(str(error)) from error
    if len(batch.files) > 1:
        say(", ".join(f"{count} {status}" for status, count in batch.counts.items()))
    used = batch.settings
    how = {
        "profile": used.printer.name,
        "intent": used.intent,
        "bpc": used.bpc and used.intent not in ("absolute", "picture"),
        "together": options["together"],
        "simulate": used.simulate and used.simulate.name,
        "proof": used.proof,
        "size": used.size and asdict(used.size),
        "keep_location": used.keep_location,
    }
    files = [{key: getattr(job, key) for key in _REPORTED} for job in batch.files]
    show_result(as_json, how | batch.counts | {"files": files}, "")
    if batch.counts["failed"]:
        sys.exit(EXIT_BAD_INPUT)


def _drop_unused_settings(options: dict[str, Any]) -> None:
    """The settings file's dpi and fill are for the runs that have a size."""
    for name in ("dpi", "fill"):
        source = click.get_current_context().get_parameter_source(name)
        if options["size"] is None and source == ParameterSource.DEFAULT_MAP:
            del options[name]


@contextmanager
def _quick_start() -> Iterator[None]:
    """For one image, loading the libraries is a third of the time. A program that has loaded them is left alone."""
    if "numpy" in sys.modules:
        yield
        return
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and nothing here needs them
    yield
    gc.freeze()  # spares every later collection, and the one at exit, a walk through the modules


def _tell(as_json: bool, job: "Job") -> None:
    if sys.stderr.isatty():
        click.echo("\r\033[K", nl=False, err=True)  # clears the progress bar's line
    if job.status == "failed":
        say(f"Error: {job.input}: {job.message}")
    elif job.status == "skipped":
        say(f"Skipped {job.input}: {job.message}")
    for note in job.notes:
        say(f"{job.input}: {note}")
    if job.status == "converted" and not as_json:
        share = "" if job.out_of_gamut is None else f" ({job.out_of_gamut:.1%} out of gamut)"
        if job.unmatched is not None:
            share = f" ({job.unmatched:.1%} cannot be matched)"
        click.echo(click.format_filename(f"{job.input} -> {job.output}{share}"))
