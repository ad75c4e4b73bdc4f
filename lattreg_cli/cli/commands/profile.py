from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lattreg_cli.cli.gates import exit_if_failed, gate_options, report_option
from lattreg_cli.cli.measurement_options import measurement_options
from lattreg_cli.cli.options import PATH, config_option, json_option
from lattreg_cli.cli.output import progress, say, show_result
from lattreg_cli.errors import InputError
from lattreg_cli.files import check_output, write_atomically
from lattreg_cli.profiling.settings import CHOICES, MAX_GRID, MIN_GRID, SETTINGS_TAG, ProfileSettings
from lattreg_cli.quality.gates import Gates

if TYPE_CHECKING:
    from lattreg_cli.measurements import Patches
    from lattreg_cli.profiling.build import BuiltProfile
    from lattreg_cli.quality.evaluation import Evaluation

DOUBTFUL_ERROR = 4.0  # mean ΔE76: twice what a noisy laser printer gives


def _choice(name: str, text: str) -> Any:
    choices, default = click.Choice(CHOICES[name], case_sensitive=False), getattr(ProfileSettings, name)
    return click.option(f"--{name.replace('_', '-')}", type=choices, default=default, show_default=True, help=text)


@click.command("profile")
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@click.option("-o", "--output", type=PATH, help="The profile to write.  [default: the first FILE's name, .icc, here]")
@click.option("--description", help="The name that menus show.  [default: the output's name]")
@click.option("--copyright", default=ProfileSettings.copyright, help="The profile's copyright line.")
@_choice("icc_version", "ICC version: 2.4 or 4.3.")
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
@click.option("--strict/--no-strict", help="Fail, with exit code 3, if any patch was misread.")
@gate_options
@report_option
@config_option
@json_option
def command(
    files: tuple[Path, ...],
    output: Path | None,
    description: str | None,
    source_gamut: str | None,
    condition: str | None,
    illuminant: str | None,
    rgb_scale: int | None,
    strict: bool,
    gates: Gates,
    report: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Build an ICC profile from a measured chart.

    Several files are joined (a reference and its readings) or pooled. A run that fails a limit, or --strict,
    writes no profile.

    \b
    Example:
      lattreg profile measurements.csv -o glossy.icc
    """
    from lattreg_cli.measurements import read_measurements
    from lattreg_cli.profiling.build import STAGES, build_profile
    from lattreg_cli.profiling.coverage import check_coverage
    from lattreg_cli.quality.evaluation import cross_validate
    from lattreg_cli.screening import screen_readings
    from lattreg_cli.transform.spaces import source_profile

    inputs = [*files, *([Path(source_gamut)] if source_gamut else [])]
    output = output or _default_output(files[0])
    check_output(output, inputs)
    _check_replaceable(output)
    if report:
        check_output(report, [*inputs, output])
    source = source_profile(source_gamut) if source_gamut else None

    with progress(len(STAGES) + 1, "Profiling") as advance:
        as_read = read_measurements(files, condition=condition, illuminant=illuminant, rgb_scale=rgb_scale)
        check_coverage(as_read)
        screening = screen_readings(as_read)
        name = description or output.stem
        built = build_profile(screening.patches, ProfileSettings(**settings), name, source, lambda at: advance(1, at))
        evaluation = cross_validate(built.profile, screening.patches, built.model, built.held_out_rgb)
        advance(1)

    misreads = [finding.message for finding in (*screening.repairs, *screening.outliers)]
    for message in misreads:
        say(f"Misread: {message}")
    if max(stats.mean for stats in evaluation.stats.values()) > DOUBTFUL_ERROR:
        remedy = "print more patches, and check that the print was dry and the instrument calibrated"
        say(f"Warning: the patches predict one another poorly, so this profile may be inaccurate; {remedy}")
    failures = gates.failures(evaluation.stats)
    if strict and misreads:
        failures.append("the chart was misread (--strict); measure the patches named above again")
    if not failures:
        write_atomically(output, built.profile.data, inputs)
    if report:
        from lattreg_cli.quality.assessment import Assessment
        from lattreg_cli.quality.report import write_report
        from lattreg_cli.quality.summary import Summary
        from lattreg_cli.quality.suspects import Misreads

        summary = Summary.of(Assessment(evaluation, Misreads.of(as_read, screening)), gates)
        write_report(report, summary, failures, [*inputs, output])

    result = {
        "profile": None if failures else output,
        "description": name,
        "patches": len(as_read),
        "patches_used": len(screening.patches),
        "paper_white": built.model.paper.round(3),
        "black": built.model.black.round(3),
        "cross_validated": {direction: asdict(stats) for direction, stats in evaluation.stats.items()},
        "condition": as_read.condition,
        "illuminant": as_read.illuminant,
        "notes": as_read.notes,
        "repairs": [asdict(repair) for repair in screening.repairs],
        "outliers": [asdict(outlier) for outlier in screening.outliers],
        "failures": failures,
    }
    last_line = f"not written; {output} is unchanged" if failures and output.exists() else "not written"
    show_result(as_json, result, _summary(as_read, built, evaluation, last_line if failures else str(output)))
    exit_if_failed(failures)


def _default_output(first: Path) -> Path:
    """NAME.icc in the current folder, unless that would replace the input or another maker's profile."""
    from lattreg_cli.icc.container import read_profile

    path = Path(f"{first.stem}.icc")
    if not path.is_file():
        return path
    if first.exists() and path.samefile(first):
        return Path(f"{first.stem}.lattreg.icc")
    if SETTINGS_TAG not in read_profile(path).tags:
        raise InputError("is another program's profile and would be replaced; name the output with -o", path)
    return path


def _check_replaceable(output: Path) -> None:
    """`-o a.csv b.csv`, typed with the profile's name forgotten, must not cost a chart's readings."""
    from lattreg_cli.icc.container import SUFFIXES, is_profile, read_header

    header = read_header(output) if output.exists() and output.suffix.lower() not in SUFFIXES else b""
    if header and not is_profile(header):
        raise InputError("is not a profile and would be replaced by one; give -o a name that ends in .icc", output)


def _summary(as_read: "Patches", built: "BuiltProfile", evaluation: "Evaluation", destination: str) -> str:
    left_out = len(as_read) - len(evaluation.patches)
    lab = "L* {:.1f}, a* {:.1f}, b* {:.1f}".format
    lines = [
        ("Patches", f"{len(as_read)}" + (f" ({left_out} left out)" if left_out else "")),
        *(("", note) for note in as_read.notes),
        ("Paper white", lab(*built.model.paper)),
        ("Black", lab(*built.model.black)),
        ("Forward error", f"{evaluation.stats['forward']} (ΔE76, cross-validated)"),
        ("Print error", f"{evaluation.stats['print']} (estimated in the same way)"),
        ("Profile", destination),
    ]
    return "\n".join(f"{label:<15}{text}" for label, text in lines)
