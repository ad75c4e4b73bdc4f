"""`lattreg_cli.evaluate`: how accurate a profile is."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lattreg_cli.api.arguments import (
    Condition,
    PathLike,
    ProfileLike,
    ReadingsLike,
    as_list,
    as_paths,
    printer_profile,
    public,
)
from lattreg_cli.api.readings import given_readings
from lattreg_cli.errors import CheckFailed, InputError
from lattreg_cli.findings import Finding
from lattreg_cli.monochrome.assessment import assess_wedge, is_wedge_test
from lattreg_cli.quality.assessment import assess_embedded, assess_on_test, assess_print
from lattreg_cli.quality.differences import ErrorStats
from lattreg_cli.quality.evaluation import Basis
from lattreg_cli.quality.gates import Gates
from lattreg_cli.quality.readings import Readings
from lattreg_cli.quality.summary import Summary
from lattreg_cli.quality.text import as_text


@dataclass(frozen=True, repr=False)
class Accuracy:
    """What `evaluate` returns. Printing it gives the command's text, and `as_data` gives its JSON."""

    summary: Summary
    report: Path | None

    @property
    def forward(self) -> ErrorStats:
        """The ΔE76 between the profile's predictions and the readings."""
        return self.summary.evaluation.forward.stats

    @property
    def print(self) -> ErrorStats:
        """The ΔE76 between the colours that are asked for and those that print."""
        return self.summary.evaluation.print.stats

    @property
    def basis(self) -> Basis:
        return self.summary.evaluation.basis

    @property
    def verdict(self) -> str:
        return self.summary.verdict(self.summary.failures).grade

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.summary.findings

    @property
    def notes(self) -> list[str]:
        """How the readings were taken, and what was left out of the figures."""
        return self.summary.notes

    def as_data(self) -> dict[str, Any]:
        return self.summary.as_data() | {"report": self.report and str(self.report)}

    def __str__(self) -> str:
        return as_text(self.summary)

    def __repr__(self) -> str:
        means = f"mean ΔE76 {self.forward.mean:.2f} forward and {self.print.mean:.2f} in print"
        return f"<Accuracy: {self.verdict}, {means}, by {self.basis}>"


@public
def evaluate(
    profile: ProfileLike | None = None,
    *readings: ReadingsLike,
    target: PathLike | None = None,
    compare: ProfileLike | Iterable[ProfileLike] = (),
    max_mean: float | None = None,
    max_p95: float | None = None,
    max_error: float | None = None,
    report: PathLike | None = None,
    shop: str | None = None,
    force: bool = False,
    condition: Condition | None = None,
    illuminant: PathLike | None = None,
    uv: float | None = None,
    rgb_scale: float | None = None,
) -> Accuracy:
    """Score an RGB printer profile on readings that it was not built from. The options are those of the command.

    `readings` are paths, or two (n, 3) arrays of RGB and Lab. Without any, a lattreg profile is cross-validated on the
    measurements inside it. If an error is over a limit, this raises CheckFailed, whose `result` holds the figures.
    """
    gates = Gates(max_mean, max_p95, max_error)
    given = given_readings(readings, rgb_scale)
    main = printer_profile(profile)
    others = [printer_profile(other) for other in as_list(compare)]
    chart = None if target is None else as_paths([target])[0]
    if not readings and (chart or others):
        raise InputError(f"{'target' if chart else 'compare'} needs readings; give them after the profile")
    if readings and not given:
        raise InputError("the list of readings is empty; give their paths, or leave it out to cross-validate")
    if chart and others:
        raise InputError("a verification print measures one profile only; leave out the target to compare")

    output = None
    if report is not None:  # the report's libraries are slow to import
        from lattreg_cli.quality.report.frame import report_output

        files = given if isinstance(given, list) else []
        inputs = [main.name, *(other.name for other in others), *files, chart, illuminant]
        output = report_output(as_paths([report])[0], as_paths(filter(None, inputs)), force)

    test = Readings(given, condition, illuminant, rgb_scale, uv)
    if is_wedge_test(main, test if given else None, chart):
        assessment = assess_wedge(main, test if given else None, others, chart)
    elif chart:
        assessment = assess_print(main, test, chart)
    elif given:
        assessment = assess_on_test(main, test, others)
    else:
        assessment = assess_embedded(main)
    summary = Summary.of(assessment, gates, shop)
    if output:
        from lattreg_cli.quality.report.accuracy import write_report

        write_report(output, summary, summary.failures)
    result = Accuracy(summary, output.path if output else None)
    if summary.failures:
        raise CheckFailed(summary.failures, result)
    return result
