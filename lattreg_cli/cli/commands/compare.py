"""`lattreg compare`: how far profiles and readings are from a reference, and why."""

from pathlib import Path
from typing import Any

import click

import lattreg_cli
from lattreg_cli.cli.gate_options import limit_option, report_option
from lattreg_cli.cli.measurement_options import measurement_options
from lattreg_cli.cli.options import PATH, config_option, force_option, json_option
from lattreg_cli.cli.output import exit_if_failed, say, show_result


@click.command("compare")
@click.argument("reference", type=PATH)
@click.argument("others", metavar="OTHER...", nargs=-1, required=True, type=PATH)
@click.option("--chart", type=PATH, metavar="NAME.csv", help="The chart's list, for readings that have no RGB values.")
@limit_option("--max-mean", "last row's mean")
@report_option
@click.option("--shop", metavar="NAME", help="Your name, for the head of the report.")
@force_option
@measurement_options
@config_option
@json_option
def command(reference: Path, others: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Say how far apart prints or profiles are, and why.

    Each argument is a profile or a file of readings. Each OTHER gets a row, with its difference from REFERENCE, the
    strength of each ink, the likely cause, and the advice to keep the profile, update it or service the printer.

    \b
      lattreg compare jan.csv feb.csv mar.csv --report history.html
      lattreg compare old.icc new.icc
      lattreg compare glossy.icc today.ti3 --max-mean 1.5
    """
    try:
        result = lattreg_cli.compare(reference, *others, **options)
    except lattreg_cli.CheckFailed as failed:
        result = failed.result
    for note in result.notes:
        say(note)
    if result.report:
        say(f"Wrote {result.report}")
    show_result(as_json, result.as_data(), str(result))
    exit_if_failed(result.failures)
