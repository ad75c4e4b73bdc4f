"""Cells under a header: what every format is reduced to before its meaning is worked out."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import MAX_PATCHES

MAX_ROWS = 4 * MAX_PATCHES  # one table may hold each patch under all four conditions
MAX_COLUMNS = 1_000
MAX_CELLS = 10_000_000
MAX_LINE_LENGTH = 50_000
# The underscore is spoiled because float() would take 1_0 as 10.
_TYPED = str.maketrans({",": ".", "．": ".", "−": "-", "–": "-", "%": None, "'": None, "_": "?"})


@dataclass(frozen=True)
class Statement:
    """Something a file says about its table: a CGATS keyword, a title line, an element of a CxF specification."""

    text: str
    line: int | None = None


@dataclass(frozen=True)
class Table:
    file: str
    fields: list[str]
    header_line: int | None
    rows: list[list[str]]  # each as long as `fields`
    lines: list[int]
    statements: list[Statement] = field(default_factory=list)
    rgb_scale: float | None = None  # where the format fixes it
    estimated: bool = False  # its colours are a chart maker's guesses, not readings
    is_calibrated: bool = False  # the file holds calibration curves that its RGB values were printed through
    spectra_tag: bytes = field(default=b"", repr=False)  # of the profile that the table is embedded in
    # What the RGB and Lab columns were worked out from, if the file did not have them.
    rgb_note: str = ""
    lab_note: str = ""

    def take(self, indices: Sequence[int]) -> "Table":
        return replace(self, rows=[self.rows[i] for i in indices], lines=[self.lines[i] for i in indices])

    def cells(self, column: int | None) -> list[str]:
        return [""] * len(self.rows) if column is None else [row[column] for row in self.rows]

    def is_blank(self, columns: Sequence[int]) -> bool:
        """Whether these columns hold nothing but gaps and zeros, as in a chart that is still to be read."""
        return not any(row[column].strip("0.,-") for row in self.rows for column in columns)

    def numbers(self, columns: Sequence[int]) -> Array:
        """(rows, columns). The first cell that is not a finite number is an error."""
        cells = [[row[column] for column in columns] for row in self.rows]
        try:
            values = np.array(cells, dtype=float)
        except ValueError:
            values = np.array([[to_number(cell) for cell in row] for row in cells])
        for row, at in np.argwhere(~np.isfinite(values))[:1]:
            name = self.fields[columns[at]]
            raise InputError(f"{name} {_why_no_number(cells[row][at])}", self.file, self.lines[row])
        return values

    def check_range(self, values: Array, columns: Sequence[int], low: Array | float, high: Array | float) -> None:
        """Refuse the first of `values`, which were read from `columns`, that is outside low..high."""
        for row, at in np.argwhere((values < low) | (values > high))[:1]:
            least, most = (np.broadcast_to(limit, len(columns))[at] for limit in (low, high))
            raise InputError(
                f"{self.fields[columns[at]]} is {values[row, at]:g}, which is impossible (the limits are {least:g} "
                f"and {most:g}); correct the value, or delete the row",
                self.file,
                self.lines[row],
            )


def _why_no_number(cell: str) -> str:
    if is_formula(cell):
        problem = f"is a formula with no stored value ({quoted(cell)})"
        return f"{problem}; open the file in Excel or LibreOffice, let it calculate, and save it again"
    problem = f"is {quoted(cell)}, which is not a number" if cell else "is empty"
    return f"{problem}; enter the value, or delete the row"


def is_formula(cell: str) -> bool:
    return bool(re.match(r"=[^=\s]", cell))


def to_number(cell: str) -> float:
    """A number as people and spreadsheets write it, or NaN."""
    if cell.startswith("(") and cell.endswith(")"):  # a spreadsheet's accounting format
        cell = "-" + cell[1:-1]
    try:
        return float(cell.translate(_TYPED))
    except ValueError:
        return math.nan


def quoted(text: str) -> str:
    """A file's own words, made short and harmless for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def printable(text: str) -> str:
    """IDs and names are shown on a terminal and written into profiles, so control characters are dropped."""
    return text[:60] if text.isprintable() else "".join(filter(str.isprintable, text[:60]))


def split_lines(text: str, file: str) -> list[tuple[int, str]]:
    """The lines that hold anything, each with its number as an editor shows it."""
    # Some exporters end lines with CR CR LF, and old Mac programs with CR alone.
    lines = text.split("\n" if text.count("\n") * 4 >= text.count("\r") else "\r", 20 * MAX_ROWS)
    filled = []
    for number, line in enumerate(lines, 1):
        if re.search(r'[^\s,;"|`\0\x1a]', line):
            if len(line) > MAX_LINE_LENGTH:
                limit = f"is over {MAX_LINE_LENGTH:,} characters long, the limit for a line"
                raise InputError(f"{limit}; check that it is the right file", file, number)
            filled.append((number, line.strip("\r\0\x1a\ufeff")))
            check_size(len(filled) // 2, 0, file)
    return filled


def check_size(rows: int, columns: int, file: str) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"holds over {MAX_PATCHES:,} patches, which is the limit; use a smaller chart", file)
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        problem = f"has over {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells, which is the limit"
        raise InputError(f"{problem}; delete the columns that are not needed", file)
