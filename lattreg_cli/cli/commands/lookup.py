"""`lattreg lookup`: single colours, through a printer profile."""

from pathlib import Path

import click

import lattreg_cli
from lattreg_cli.cli.conversion_options import SOURCE_CHOICES, bpc_option, intent_option
from lattreg_cli.cli.options import config_option, json_option, profile_option
from lattreg_cli.cli.output import say, show_result


@click.command("lookup")
@click.argument("colours", metavar="COLOUR...", nargs=-1)
@profile_option
@click.option("--source", metavar="FILE", help=f"The space of hex and rgb: colours: {SOURCE_CHOICES}.  [default: sRGB]")
@intent_option
@bpc_option
@click.option("--reverse", is_flag=True, help="Take each colour as printer RGB, and say how it prints.")
@config_option
@json_option
def command(
    colours: tuple[str, ...],
    profile_path: Path | None,
    source: str | None,
    intent: str,
    bpc: bool,
    reverse: bool,
    as_json: bool,
) -> None:
    """Find the printer RGB for a colour, and how it will print.

    Each COLOUR is a hex code, rgb:R,G,B on 0-255, lab:L,a,b, or a CSV of named colours.

    \b
      lattreg lookup '#c8102e' lab:50,20,-30 -p glossy.icc
      lattreg lookup brand.csv --intent absolute
      lattreg lookup --reverse rgb:200,16,46
    """
    if not colours:
        raise click.UsageError("give a COLOUR; put a hex code in quotes, since a shell takes # to start a comment")
    found = lattreg_cli.lookup(colours, profile_path, source=source, intent=intent, bpc=bpc, reverse=reverse)
    for note in found.notes:
        say(note)
    show_result(as_json, found.as_data(), "" if as_json else str(found))
