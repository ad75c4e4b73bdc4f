"""`lattreg lookup`: single colours, through a printer profile."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import lattreg_cli
from lattreg_cli.cli.conversion_options import SOURCE_CHOICES, bpc_option, intent_option
from lattreg_cli.cli.options import PATH, config_option, json_option
from lattreg_cli.cli.output import say, show_result

if TYPE_CHECKING:
    from lattreg_cli.api.arguments import Intent


@click.command("lookup")
@click.argument("colours", metavar="COLOUR...", nargs=-1)
@click.option(
    "-p",
    "--profile",
    "profile_paths",
    type=PATH,
    multiple=True,
    envvar="LATTREG_PROFILE",
    help="Printer profile. Repeat it to see several.  "
    "[default: LATTREG_PROFILE, the settings file's, or the only one in this folder]",
)
@click.option("--source", metavar="FILE", help=f"The space of hex and rgb: colours: {SOURCE_CHOICES}.  [default: sRGB]")
@intent_option
@bpc_option
@click.option("--reverse", is_flag=True, help="Take each colour as printer RGB, and say how it prints.")
@config_option
@json_option
def command(
    colours: tuple[str, ...],
    profile_paths: tuple[Path, ...],
    source: str | None,
    intent: "Intent",
    bpc: bool,
    reverse: bool,
    as_json: bool,
) -> None:
    """Find the printer RGB for a colour, and how it will print.

    Each COLOUR is a hex code, rgb:R,G,B on 0-255, lab:L,a,b, or a CSV of named colours.

    \b
      lattreg lookup '#c8102e' lab:50,20,-30 -p glossy.icc
      lattreg lookup brand.csv --intent absolute -p glossy.icc -p matte.icc
      lattreg lookup --reverse rgb:200,16,46
    """
    if not colours:
        raise click.UsageError("give a COLOUR; put a hex code in quotes, since a shell takes # to start a comment")
    found = lattreg_cli.lookup_each(colours, profile_paths, source=source, intent=intent, bpc=bpc, reverse=reverse)
    for note in found.notes:
        say(note)
    result = found.profiles[0] if len(found.profiles) == 1 else found
    show_result(as_json, result.as_data(), "" if as_json else str(result))
