"""`lattreg_cli.compare`: how far profiles and readings are from a reference, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lattreg_cli.api.arguments import (
    MAX_PROFILES,
    Condition,
    PathLike,
    ProfileLike,
    as_paths,
    is_path,
    printer_profile,
    public,
)
from lattreg_cli.comparison.rows import ComparisonRow as ComparisonRow, rows_against
from lattreg_cli.comparison.subject import Subject, creation_date
from lattreg_cli.comparison.text import as_text
from lattreg_cli.errors import CheckFailed, InputError
from lattreg_cli.icc.container import is_profile, read_header
from lattreg_cli.measurements import Patches
from lattreg_cli.quality.gates import Gates
from lattreg_cli.quality.readings import Readings

# A profile or a file of readings. A list of files is the pages of one print.
SubjectLike = ProfileLike | Patches | Sequence[PathLike]


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` returns. Printing it gives the command's table, and `as_data` gives its JSON."""

    reference: Subject
    rows: list[ComparisonRow]  # one for each of the others, in the order given
    notes: list[str]  # how the rows were compared, and what was left out
    max_mean: float | None
    failures: list[str]
    report: Path | None

    def as_data(self) -> dict[str, Any]:
        reference, white = self.reference, self.reference.paper_white
        return {
            "reference": {
                "name": reference.name,
                "date": reference.date and reference.date.isoformat(),
                "paper_white": None if white is None else white.round(2).tolist(),
                "dmax": reference.dmax,
            },
            "rows": [row.as_data() for row in self.rows],
            "notes": self.notes,
            "gates": {"max_mean": self.max_mean, "passed": not self.failures, "failures": self.failures},
            "report": self.report and str(self.report),
        }

    def __str__(self) -> str:
        return as_text(self.reference, self.rows)

    def __repr__(self) -> str:
        last = self.rows[-1]
        return f"<Comparison of {len(self.rows)} with {self.reference.name}: last {last.mean:.2f} ΔE76, {last.advice}>"


@public
def compare(
    reference: SubjectLike,
    *others: SubjectLike,
    chart: PathLike | None = None,
    max_mean: float | None = None,
    report: PathLike | None = None,
    shop: str | None = None,
    force: bool = False,
    condition: Condition | None = None,
    illuminant: PathLike | None = None,
    uv: float | None = None,
    rgb_scale: float | None = None,
) -> Comparison:
    """Compare each of `others` with `reference`. The options are those of the command.

    Each is a profile, a file of readings, or a list of the files of one print. `chart` gives the RGB values of
    readings that have none. If the last row's mean is over `max_mean`, this raises CheckFailed, whose `result` holds
    the comparison.
    """
    gates = Gates(max_mean)
    if not others:
        raise InputError("there is nothing to compare with the reference; give another profile or file of readings")
    if len(others) > MAX_PROFILES:
        raise InputError(f"{len(others)} files were given, and {MAX_PROFILES} is the limit; name fewer of them")
    output = None
    if report is not None:  # the report's libraries are slow to import
        from lattreg_cli.quality.report.frame import report_output

        inputs = [path for given in (reference, *others, chart, illuminant) for path in _files_of(given)]
        output = report_output(as_paths([report])[0], inputs, force)

    options = Readings((), condition, illuminant, rgb_scale, uv)
    chart_path = None if chart is None else as_paths([chart])[0]
    first = _subject(reference, options, chart_path, like=None)
    if chart_path is None and first.readings:  # then the reference lends its RGB values
        chart_path = next(iter(_files_of(reference)), None)
    notes = _reading_notes(first)

    def subjects() -> Iterator[Subject]:
        """One at a time, so that a long history is never all in memory."""
        for given in others:
            subject = _subject(given, options, chart_path, like=first.patches)
            notes.extend(_reading_notes(subject))
            yield subject

    rows = rows_against(first, subjects())
    notes = list(dict.fromkeys([*notes, *(note for row in rows for note in row.notes)]))
    failures = _failures(rows[-1], gates.max_mean)
    if output:
        from lattreg_cli.comparison.report import write_report

        write_report(output, first, rows, notes, failures, shop)
    result = Comparison(first, rows, notes, max_mean, failures, output.path if output else None)
    if failures:
        raise CheckFailed(failures, result)
    return result


def _files_of(given: SubjectLike | None) -> list[Path]:
    return as_paths(given) if is_path(given) or isinstance(given, list | tuple) else []  # type: ignore[arg-type]


def _subject(given: SubjectLike, options: Readings, chart: Path | None, like: Patches | None) -> Subject:
    """Readings are worked out for the light of `like`, where their spectra allow that."""
    if isinstance(given, Patches):
        patches = replace(options, paths=given).read_like(like)
        return Subject.of_readings(", ".join(given.files) or "readings", patches)
    files = _files_of(given)
    if not isinstance(given, list | tuple) and not (files and not is_profile(read_header(files[0]))):
        profile = printer_profile(given)  # type: ignore[arg-type]
        return Subject.of_profile(options.lit_profile(profile), creation_date(profile) if files else None)
    if not files:
        raise InputError("a list of readings is empty; give the files of one print in it")
    patches = replace(options, paths=files).read_like(like, chart)
    return Subject.of_readings(" + ".join(map(str, files)), patches)


def _reading_notes(subject: Subject) -> list[str]:
    """Of all that the readers say, only what was left out bears on a comparison."""
    return list(subject.readings.unread_notes) if subject.readings else []


def _failures(last: ComparisonRow, max_mean: float | None) -> list[str]:
    if max_mean is None or last.mean <= max_mean:
        return []
    return [f"the mean difference of {last.name}, {last.mean:.3f} ΔE76, is over the limit of {max_mean:g} (--max-mean)"]
