"""A comparison's table, for the terminal and for the report."""

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import PurePath

from lattreg_cli.comparison.rows import ADVICE_IN_WORDS, ComparisonRow
from lattreg_cli.comparison.subject import Subject
from lattreg_cli.quality.wording import format_lab
from lattreg_cli.spelling import one_line

COLUMN_HEADINGS = (
    "",
    "date",
    "mean",
    "95%",
    "max",
    "previous",
    "C",
    "M",
    "Y",
    "paper white",
    "Dmax",
    "cause",
    "advice",
)
NUMBER_COLUMNS = range(2, 11)
COLUMN_LEGEND = (
    "Differences are in ΔE76 from the reference; under previous, from the row above. C, M and Y are ink strengths."
)


def table_cells(reference: Subject, rows: Sequence[ComparisonRow], names: Sequence[str]) -> list[list[str]]:
    """The cells under COLUMN_HEADINGS, with the reference in the first row. `names` fill the first column."""
    dates = date_labels([reference.date, *(row.date for row in rows)])
    white = reference.paper_white
    paper = ["" if white is None else format_lab(white), _number(reference.dmax)]
    table = [[names[0], dates[0], *[""] * 7, *paper, "reference", ""]]
    for row, name, when in zip(rows, names[1:], dates[1:], strict=True):
        differences = [_number(value) for value in (row.mean, row.p95, row.max, row.from_previous)]
        inks = [f"{share:.0%}" for share in row.inks.values()] if row.inks else ["", "", ""]
        paper = [format_lab(row.paper_white) if row.paper_white else "", _number(row.dmax)]
        table.append([name, when, *differences, *inks, *paper, row.cause, row.advice])
    return table


def _short_names(names: Sequence[str]) -> list[str]:
    """Without their folders, unless it takes those to tell them apart."""
    bare = [PurePath(name).name for name in names]
    return list(map(one_line, bare if len(set(bare)) == len(set(names)) else names))


def date_labels(dates: Sequence[date | None]) -> list[str]:
    """The time of day is shown only where the day alone would not tell two files apart."""
    days = [f"{each:%Y-%m-%d}" if each else "" for each in dates]
    return [
        f"{day} {each:%H:%M}" if isinstance(each, datetime) and days.count(day) > 1 else day
        for each, day in zip(dates, days, strict=True)
    ]


def as_text(reference: Subject, rows: Sequence[ComparisonRow]) -> str:
    names = _short_names([reference.name, *(row.name for row in rows)])
    table = [list(COLUMN_HEADINGS), *table_cells(reference, rows, names)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    shown = [column for column in range(len(COLUMN_HEADINGS)) if any(cells[column] for cells in table[1:])]
    lines = []
    for cells in table:
        aligned = (f"{cells[at]:{'>' if at in NUMBER_COLUMNS else '<'}{widths[at]}}" for at in shown)
        lines.append("  ".join(aligned).rstrip())
    last = rows[-1]
    return "\n".join([*lines, "", COLUMN_LEGEND, f"{names[-1]}: {last.explanation} {ADVICE_IN_WORDS[last.advice]}"])


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"
