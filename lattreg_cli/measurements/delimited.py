"""CSV and TSV, as spreadsheets save them and people type them."""

import csv
import math
import re
from collections.abc import Iterator
from itertools import pairwise

from lattreg_cli.errors import InputError
from lattreg_cli.measurements.columns import count_value_columns, role_of, wedge_role
from lattreg_cli.measurements.table import (
    MAX_COLUMNS,
    Statement,
    Table,
    check_size,
    is_formula,
    quoted,
    split_lines,
    to_number,
)

MAX_TITLE_LINES = 200
DELIMITERS = "\t;,| "
_SUMMARY = re.compile(r"(?i)(total|sum|average|avg|mean|median|std\.? ?dev)s?\.?:?")


def read_delimited(text: str, file: str) -> Table:
    lines = split_lines(text, file)
    start, delimiter, fields = _find_header(lines, file)
    check_size(len(lines) - start, len(fields), file)
    statements = title_statements(lines[:start], delimiter)
    values = [column for column, heading in enumerate(fields) if count_value_columns([heading]) or _is_band(heading)]
    if len(values) < 3:
        values = [column for column, heading in enumerate(fields) if column in values or wedge_role(heading)]
    rows: list[list[str]] = []
    numbers = []
    for number, cells in records(lines[start + 1 :], delimiter, file):
        row = cells[: len(fields)] + [""] * (len(fields) - len(cells))
        if row == fields:  # tables pasted one under another
            continue
        if _is_remark(cells, [row[column] for column in values], below_header=not rows):
            statements.append(Statement(" ".join(cells), number))
            continue
        if any(cells[len(fields) :]):
            remedy = "with decimal commas, separate the cells by semicolons" if delimiter == "," else "correct the row"
            raise InputError(f"has {len(cells)} cells under {len(fields)} headings; {remedy}", file, number)
        # Some programs leave out the empty cells at the end of a row that has no reading.
        lacks_reading = sum(column >= len(cells) for column in values) >= 3 and number != lines[-1][0]
        if len(cells) <= values[-1] and rows and rows[-1][values[-1]] and not lacks_reading:
            problem = f"has only {len(cells)} of {len(fields)} cells, so the row or the file is cut short"
            raise InputError(f"{problem}; complete the row, or export the file again", file, number)
        rows.append(row)
        numbers.append(number)
    table = Table(file, fields, lines[start][0], rows, numbers, statements)
    if not text[-1].isspace() and values[-1] == len(fields) - 1:
        _check_last_number(table)
    return table


def has_header(text: str, file: str) -> bool:
    try:
        _find_header(split_lines(text, file), file)
    except InputError:
        return False
    return True


def title_statements(lines: list[tuple[int, str]], delimiter: str) -> list[Statement]:
    """The lines above a table. They may be a small table themselves, with each value below its name."""
    statements = [Statement(line, number) for number, line in lines]
    rows = [(number, split_cells(line, delimiter)) for number, line in lines]
    for (_, names), (number, values) in pairwise(rows):
        if len(names) == len(values) and sum(map(bool, names)) > 1:
            statements += [
                Statement(f"{name} {value}", number)
                for name, value in zip(names, values, strict=True)
                if _is_setting(name)
            ]
    return statements


def _is_setting(heading: str) -> bool:
    return role_of(heading) in ("light", "condition")


def split_cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(records([(0, line)], delimiter, ""))[1]
    except (InputError, StopIteration):
        return [cell.strip() for cell in line.split(delimiter)]


def records(lines: list[tuple[int, str]], delimiter: str, file: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line and its cells. A quoted cell may run over several lines."""
    texts = (line.replace("\t", " ").strip() if delimiter == " " else line for _, line in lines)
    padded = (re.sub(r'" +(?=[,;\t|]|$)', '"', text) if '" ' in text else text for text in texts)
    reader = csv.reader(padded, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 0
    try:
        for cells in reader:
            yield lines[start][0], [cell.strip() for cell in cells]
            start = reader.line_num
    except csv.Error:
        raise InputError("has a stray quotation mark or line break; correct the row", file, lines[start][0]) from None


def _is_data(cells: list[str]) -> bool:
    return sum(not math.isnan(to_number(cell)) for cell in cells) >= 3 > count_value_columns(cells)


def _is_band(heading: str) -> bool:
    return isinstance(role_of(heading), float)


def _find_header(lines: list[tuple[int, str]], file: str) -> tuple[int, str, list[str]]:
    """The header's place among the lines, its delimiter and its headings."""
    best: tuple[int, str, list[str]] | None = None
    most = 2
    for index, (_, line) in enumerate(lines[:MAX_TITLE_LINES]):
        splits = {delimiter: split_cells(line, delimiter) for delimiter in DELIMITERS}
        if splits[" "][:1] == ["#"]:  # as numpy's savetxt writes it
            del splits[" "][0]
        if best and _is_data(splits[best[1]]):
            break
        counts = {delimiter: count_value_columns(cells[:MAX_COLUMNS]) for delimiter, cells in splits.items()}
        delimiter = max(counts, key=lambda key: counts[key])
        if counts[delimiter] > most or (best and counts[delimiter] == most):  # a title may name the columns too
            best, most = (index, delimiter, splits[delimiter]), counts[delimiter]
    if found := best or _find_wedge_header(lines):
        return found
    if not lines:
        raise InputError("is empty; export the measurements again", file)
    raise InputError(
        f"is not CGATS, CxF or an ICC profile, and has no header row that names its columns (it begins "
        f"{quoted(lines[0][1])}); a table needs headings such as R,G,B,L,a,b",
        file,
        lines[0][0],
    )


def _find_wedge_header(lines: list[tuple[int, str]]) -> tuple[int, str, list[str]] | None:
    """A gray wedge may have just one column of readings, L* or density. Its header is the last before their numbers."""
    found, column = None, 0
    for index, (_, line) in enumerate(lines[:MAX_TITLE_LINES]):
        if found and not math.isnan(to_number("".join(split_cells(line, found[1])[column : column + 1]))):
            return found
        for delimiter in DELIMITERS:
            headings = split_cells(line.removeprefix("# "), delimiter)[:MAX_COLUMNS]
            readings = [at for at, heading in enumerate(headings) if wedge_role(heading) in ("lightness", "density")]
            if readings:
                found, column = (index, delimiter, headings), readings[0]
                break
    return (
        found if found and {"gray", "step"} & set(map(wedge_role, found[2])) else None
    )  # one that is still to be read


def _is_remark(cells: list[str], values: list[str], below_header: bool) -> bool:
    """A comment, a row of totals, or a row with no number where the values belong: units, or a closing note."""
    if cells[0].startswith("#") and not re.fullmatch(r"#(\w+|[A-Z/0]+[!?]?)", cells[0]):  # not #12 or #N/A
        return True
    if _SUMMARY.fullmatch(next(filter(None, cells), "")):
        return True
    if any(not math.isnan(to_number(cell)) for cell in values) or any(cell.lower() == "nan" for cell in values):
        return False
    if any(map(is_formula, values)):
        return False
    filled = [cell for cell in cells if cell]
    return below_header or (len(filled) <= 2 and any(re.search(r"[^\W\d]{3}", cell) for cell in filled))


def _check_last_number(table: Table) -> None:
    """A file with no final line break may end inside a number. Fixed decimals in the rows above give that away."""
    decimals = [len(cell.replace(",", ".").partition(".")[2]) for cell in table.cells(len(table.fields) - 1)]
    if len(decimals) > 20 and len(set(decimals[:-1])) == 1 and decimals[-1] < decimals[0]:
        raise InputError(
            f"ends in {quoted(table.rows[-1][-1])}, which has fewer decimals than every row above, so the file is cut "
            "short; export it again or, if the value is right, end the line with a line break",
            table.file,
            table.lines[-1],
        )
