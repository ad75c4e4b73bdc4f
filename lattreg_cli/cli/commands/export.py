"""`lattreg export`: a conversion or a profile's tables, for other software."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import lattreg_cli
from lattreg_cli.cli.conversion_options import SOURCE_CHOICES, bpc_option, image_intent_option
from lattreg_cli.cli.options import PATH, config_option, force_option, json_option, profile_option
from lattreg_cli.cli.output import show_result
from lattreg_cli.errors import ChoiceError

if TYPE_CHECKING:
    from lattreg_cli.api.arguments import ImageIntent
    from lattreg_cli.api.export import ExportFormat


@click.command("export")
@profile_option
@click.option("-o", "--output", type=PATH, help="A .cube, .icc, .csv or .acv file.  [default: named after the profile]")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["cube", "link", "curves", "lattice", "acv"], case_sensitive=False),
    help="The conversion as a .cube or an ICC device link, or the profile's gray-balance curves or Lab to RGB lattice"
    " as CSV. For a black-and-white profile, acv and cube hold its correction curve."
    "  [default: by the output's name, else cube]",
)
@click.option("--source", metavar="FILE", help=f"The space to convert from: {SOURCE_CHOICES}.  [default: sRGB]")
@image_intent_option
@click.option(
    "--image", "images", type=PATH, multiple=True, help="Fit the picture intent to this image. Repeat it for a series."
)
@bpc_option
@click.option("--grid", type=click.IntRange(2, 129), help="Nodes a side.  [default: 65; for a link, as apply chooses]")
@click.option(
    "--target", type=PATH, metavar="FILE", help="For a correction curve: the L* of each step.  [default: linear L*]"
)
@force_option
@config_option
@json_option
def command(
    profile_path: Path | None,
    output: Path | None,
    kind: "ExportFormat | None",
    source: str | None,
    intent: "ImageIntent",
    images: tuple[Path, ...],
    bpc: bool,
    grid: int | None,
    target: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write a .cube, a device link or the profile's tables.

    \b
      lattreg export -p glossy.icc --source AdobeRGB -o glossy.cube
      lattreg export -p matte.icc --image night.jpg -o night.cube
      lattreg export -p glossy.icc --format lattice
      lattreg export -p black-and-white.icc --format acv
    """
    try:
        written = lattreg_cli.export(
            profile_path,
            output,
            format=kind,
            source=source,
            intent=intent,
            bpc=bpc,
            grid=grid,
            image=images,
            target=target,
            force=force,
        )
    except ChoiceError as error:
        raise click.UsageError(str(error)) from error
    show_result(as_json, written.as_data(), str(written))
