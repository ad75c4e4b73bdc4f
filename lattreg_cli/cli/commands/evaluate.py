"""`lattreg evaluate`: how accurate a profile is."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import lattreg_cli
from lattreg_cli.cli.gate_options import gate_options, report_option
from lattreg_cli.cli.measurement_options import measurement_options
from lattreg_cli.cli.options import PATH, config_option, force_option, json_option, profile_option
from lattreg_cli.cli.output import exit_if_failed, say, show_result
from lattreg_cli.quality.gates import Gates

_FOR_A_TEST_FILE = ("target", "compare", "condition", "illuminant", "uv", "rgb_scale")


@click.command("evaluate")
@click.argument("test_files", metavar="[TEST_FILE]...", nargs=-1, type=PATH)
@profile_option
@click.option("--target", type=PATH, metavar="NAME.csv", help="The `chart --verify` chart that TEST_FILE is read from.")
@click.option("--compare", type=PATH, multiple=True, metavar="OTHER.icc", help="Score this profile too. Repeatable.")
@gate_options
@report_option
@click.option(
    "--shop", metavar="NAME", help="Your name, for the head of the report.  [default: the one in the profile]"
)
@force_option
@measurement_options
@config_option
@json_option
def command(
    test_files: tuple[Path, ...],
    profile_path: Path | None,
    target: Path | None,
    compare: tuple[Path, ...],
    gates: Gates,
    as_json: bool,
    **options: Any,
) -> None:
    """Report a profile's colour error, and its likely cause.

    TEST_FILE holds readings that the profile was not built from. Without one, a lattreg profile is cross-validated on
    the measurements inside it.

    \b
      lattreg evaluate
      lattreg evaluate test.csv -p new.icc --compare old.icc
      lattreg evaluate readings.ti3 --target verify.csv --max-mean 1.5 --report report.html
    """
    for name in () if test_files else _FOR_A_TEST_FILE:
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} needs a TEST_FILE of readings")
    if target and compare:
        raise click.UsageError("a verification print measures one profile only; leave out --target to compare")

    failures = []
    try:
        result = lattreg_cli.evaluate(
            profile_path, *test_files, target=target, compare=compare, **asdict(gates), **options
        )
    except lattreg_cli.CheckFailed as failed:
        result, failures = failed.result, failed.failures
    for note in result.notes:
        say(note)
    if result.report:
        say(f"Wrote {result.report}")
    show_result(as_json, result.as_data(), str(result))
    exit_if_failed(failures)
