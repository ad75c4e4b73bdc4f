"""`lattreg inspect`: what printer profiles say about their papers."""

from pathlib import Path

import click
from click.core import ParameterSource

import lattreg_cli
from lattreg_cli.cli.conversion_options import SOURCE_CHOICES, bpc_option, intent_option
from lattreg_cli.cli.gate_options import report_option
from lattreg_cli.cli.options import PATH, force_option, json_option
from lattreg_cli.cli.output import say, show_result


@click.command("inspect")
@click.argument("profiles", metavar="[PROFILE]...", nargs=-1, type=PATH)
@click.option("--image", type=PATH, metavar="FILE", help="Rank the papers by how much of this picture they hold.")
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
    intent: str,
    bpc: bool,
    report: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Describe and compare printer profiles.

    Each PROFILE is any maker's RGB printer profile, or a folder of them. Without one, those in this folder are used.
    --source, --intent and --bpc say how the picture of --image would be printed.

    \b
      lattreg inspect glossy.icc
      lattreg inspect glossy.icc matte.icc --image photo.tif --report papers.html
    """
    for name in () if image else ("source", "intent", "bpc"):
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name} applies only to a picture; name one with --image")
    found = lattreg_cli.inspect(
        *profiles, image=image, source=source, intent=intent, bpc=bpc, report=report, force=force
    )
    for note in found.notes:
        say(note)
    if found.report:
        say(f"Wrote {found.report}")
    show_result(as_json, found.as_data(), str(found))
