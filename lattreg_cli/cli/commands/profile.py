"""`lattreg profile`: from a measured chart to an ICC profile."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import lattreg_cli
from lattreg_cli.cli.gate_options import gate_options, report_option
from lattreg_cli.cli.measurement_options import measurement_options
from lattreg_cli.cli.options import PATH, config_option, force_option, json_option
from lattreg_cli.cli.output import exit_if_failed, progress, say, show_result
from lattreg_cli.findings import KINDS
from lattreg_cli.profiling.settings import CHOICES, MAX_GRID, MIN_GRID, ProfileSettings
from lattreg_cli.quality.gates import Gates
from lattreg_cli.quality.wording import without_repeats

_STAGES = 4
_RESEARCH_OPTIONS = ("grid", "method", "bias", "penalty", "select")
_HEADINGS = {"corrected": "Corrected", "warning": "Warning", "fatal": "Fault"}


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the research options last, under their own heading."""
        every_option = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        for heading, is_research in (("Options", False), ("Research options, which a good profile never needs", True)):
            options = [each for each in every_option if (each.name in _RESEARCH_OPTIONS) == is_research]
            with formatter.section(heading):
                formatter.write_dl([record for each in options if (record := each.get_help_record(ctx))])


def _choice(name: str, text: str) -> Any:
    choices = click.Choice(CHOICES[name], case_sensitive=False)
    default = getattr(ProfileSettings, name)
    return click.option(f"--{name.replace('_', '-')}", type=choices, default=default, show_default=True, help=text)


@click.command("profile", cls=_Command)
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@click.option("-o", "--output", type=PATH, help="The profile to write.  [default: the first FILE's name, .icc, here]")
@click.option(
    "--base",
    type=PATH,
    multiple=True,
    metavar="PROFILE",
    help="Start from this profile, or a folder of them, so that 20 to 60 patches are enough. A lattreg "
    "profile also hands on its light and settings. Repeatable.",
)
@click.option("--description", help="The name that menus show.  [default: the output's name]")
@click.option("--copyright", default=ProfileSettings.copyright, help="The profile's copyright line.")
@click.option("--printer", help="The printer's name, to store in the profile.")
@click.option("--media", help="The paper's name, to store in the profile.")
@click.option("--notes", help="The driver's settings, to store in the profile.")
@click.option("--shop", metavar="NAME", help="Your name, for the profile and the head of the report.")
@_choice("icc_version", "ICC version: 2.4 or 4.3.")
@click.option("--gray/--rgb", help="For a gray wedge: write a GRAY profile, or an RGB one.  [default: rgb]")
@click.option(
    "--grid",
    type=click.IntRange(MIN_GRID, MAX_GRID),
    help="Nodes a side in the Lab→RGB tables.  [default: 39; 17 for --method paper]",
)
@click.option(
    "--source-gamut",
    metavar="PROFILE",
    help="Fit the perceptual and saturation intents to this RGB space: a file, sRGB, AdobeRGB, DisplayP3 or ProPhoto.",
)
@_choice("method", "Fit the lattice to a model of the printer, or straight to the patches as published.")
@_choice("bias", "For --method paper: the global bias.")
@_choice("penalty", "For --method paper: the roughness penalty.")
@_choice("select", "For --method paper: choose α and γ by cross-validation or the subspace information criterion.")
@measurement_options
@click.option("--strict/--no-strict", help="Fail, with exit code 3, on any finding, such as a misread patch.")
@click.option(
    "--accept",
    type=click.Choice(KINDS, case_sensitive=False),
    multiple=True,
    metavar="KIND",
    help=f"Build in spite of this kind of finding: {', '.join(KINDS)}. Repeatable.",
)
@gate_options
@report_option
@force_option
@config_option
@json_option
def command(files: tuple[Path, ...], output: Path | None, gates: Gates, as_json: bool, **options: Any) -> None:
    """Build an ICC profile from a measured chart.

    Several files are joined (a reference and its readings) or pooled; give the newest last. A FILE may be an earlier
    profile, whose readings and settings are then used again. A chart that was printed wrongly gives no profile.
    Readings that are all gray give a black-and-white profile.

    \b
      lattreg profile measurements.csv -o glossy.icc
      lattreg profile matte.csv --base makers.icc -o matte.icc
    """
    source_of = click.get_current_context().get_parameter_source
    given = {name: value for name, value in options.items() if source_of(name) is not ParameterSource.DEFAULT}
    with progress(_STAGES, "Profiling") as advance:
        try:
            made = lattreg_cli.make_profile(
                *files, output=output or Path(), announce=lambda stage: advance(1, stage), **asdict(gates), **given
            )
        except lattreg_cli.CheckFailed as failed:
            made = failed.result
    for finding in made.findings:
        heading = "Misread" if finding.kind == "misread" else f"{_HEADINGS[finding.severity]} ({finding.kind})"
        say(f"{heading}{', accepted' if finding.accepted else ''}: {finding.message}")
    if made.backup:
        say(f"{made.path} was a profile of other readings. That one was kept as {made.backup}.")
    show_result(as_json, made.as_data(), str(made))
    exit_if_failed(without_repeats(made.failures, made.findings))
