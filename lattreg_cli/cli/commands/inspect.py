"""`lattreg inspect`: what printer profiles say about their papers."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

import lattreg_cli
from lattreg_cli.cli.conversion_options import SOURCE_CHOICES, bpc_option, intent_option
from lattreg_cli.cli.gate_options import report_option
from lattreg_cli.cli.options import PATH, force_option, json_option
from lattreg_cli.cli.output import say, show_result

if TYPE_CHECKING:
    from lattreg_cli.api.arguments import Intent


@click.command("inspect")
@click.argument("profiles", metavar="[PROFILE]...", nargs=-1, type=PATH)
@click.option("--image", type=PATH, metavar="FILE", help="Rank the papers by how closely they print this picture.")
@click.option("--source", metavar="FILE", help=f"Overrides the picture's own profile: {SOURCE_CHOICES}.")
@intent_option
@bpc_option
@report_option
@force_option
@json_option
def command(
    profiles: tuple[Path, ...],
    image: Path | None,
    source: str | None,
    intent: "Intent",
    bpc: bool,
    report: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Describe and compare printer profiles.

    Each PROFILE is any maker's RGB or gray printer profile, or a folder of them. The default is this folder.
    --source, --intent and --bpc say how the picture of --image would be printed.

    \b
      lattreg inspect glossy.icc
      lattreg inspect glossy.icc matte.icc --image photo.tif --report papers.html
    """
    source_of = click.get_current_context().get_parameter_source
    for name in ("source", "intent", "bpc"):
        if not image and source_of(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name} applies only to a picture; name one with --image")
    found = lattreg_cli.inspect(
        *profiles, image=image, source=source, intent=intent, bpc=bpc, report=report, force=force
    )
    for note in found.notes:
        say(note)
    if found.report:
        say(f"Wrote {found.report}")
    show_result(as_json, found.as_data(), str(found))
