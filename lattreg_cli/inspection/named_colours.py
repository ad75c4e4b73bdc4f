"""Colours as people type them or list them in a file: hex codes, RGB on 0-255, and D50 Lab."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE, read_limited
from lattreg_cli.measurements.cgats import is_cgats
from lattreg_cli.measurements.columns import LAB, RGB, role_of
from lattreg_cli.measurements.declared import all_statements, check_cielab_d50
from lattreg_cli.measurements.delimited import DELIMITERS, has_header, records, split_cells
from lattreg_cli.measurements.formats import as_text, read_tables
from lattreg_cli.measurements.sheet import LAB_LIMITS, Sheet
from lattreg_cli.measurements.table import Table, quoted, split_lines, to_number
from lattreg_cli.spelling import one_line

MAX_LIST_BYTES = 20 * MEGABYTE
_FORMS = "'#c8102e' (in quotes), rgb:200,16,46 or lab:50,20,-30"
_HEX = re.compile(r"(?i)#?([0-9a-f]{6})|#([0-9a-f]{3})")
_TRIPLE = re.compile(r"(?i)(rgb|lab) ?[:(](.*?)\)?")
# A colour within a line, even a mistyped one. A short number, as in "#12", is a name.
_COLOUR_IN_LINE = re.compile(r"(?i)(?<![\w#])(?:#(?!\d{1,2}\b)[0-9a-f]\w*|(?:rgb|lab) ?[:(] *[-−+.\d][-−+.\d,; ]*\)?)")
_HEX_HEADING = re.compile(
    r"(?i)(?:\w+[ _-]?)?(?:hex(?:adecimal)?|html)(?:[ _-]?(?:code|value|colou?r|rgb))?(?: ?\(.*\))?"
)
_LONGEST_HEADING = 80  # characters
_COMMENT = re.compile(r"\s*#(\s|$)")
_NAME_HEADING = re.compile(r"(?i)name|label|swatch|^colou?r$")

Space = Literal["rgb", "lab"]


class NamedColour(NamedTuple):
    name: str
    space: Space
    values: tuple[float, ...]  # RGB on 0-1, or Lab


def is_typed_colour(text: str) -> bool:
    return bool(_HEX.fullmatch(text.strip()) or re.match(r"(?i)\s*(#|(rgb|lab) ?[:(])", text))


def typed_colour(text: str, name: str = "", file: str | None = None, line: int | None = None) -> NamedColour:
    text = text.strip()
    name = one_line(name or text)
    if code := _HEX.fullmatch(text):
        digits = code[1] or "".join(2 * digit for digit in code[2])
        return NamedColour(name, "rgb", tuple(level / 255 for level in bytes.fromhex(digits)))
    triple = _TRIPLE.fullmatch(text)
    values = _typed_numbers(triple[2] if triple else "")
    if not triple or len(values) != 3 or not np.isfinite(values).all():
        raise InputError(f"{quoted(text)} is not a colour; write it like {_FORMS}", file, line)
    if triple[1].lower() == "lab":
        if ((values < LAB_LIMITS[0]) | (values > LAB_LIMITS[1])).any():
            raise InputError(f"{quoted(text)} is not a real colour; give L* on 0-100, then a* and b*", file, line)
        return NamedColour(name, "lab", tuple(values.tolist()))
    if values.min() < 0 or values.max() > 255:
        raise InputError(f"{quoted(text)} is out of range; give R, G and B on 0-255", file, line)
    return NamedColour(name, "rgb", tuple((values / 255).tolist()))


def _typed_numbers(text: str) -> Array:
    """NaN stands for anything that is not a plain number. Semicolons between them leave room for decimal commas."""
    parts = text.split(";") if ";" in text else re.split(r"\s*,\s*|\s+", text.strip())
    return np.array([math.nan if "%" in part else to_number(part.strip()) for part in parts])


def read_colours(path: Path, wants_rgb: bool = False) -> tuple[list[NamedColour], list[str]]:
    """The colours that a file lists, and notes on it. Where it has both, Lab is used unless RGB is wanted."""
    if not path.exists():
        raise InputError(f"is neither a file nor a colour; write a colour like {_FORMS}", path)
    file = str(path)
    text = as_text(read_limited(path, MAX_LIST_BYTES, "a list of colours"), file)
    has_keywords = is_cgats(text)
    colours, notes = [], []
    if has_keywords or text.lstrip().startswith("<") or has_header(text, file):
        for sheet in map(Sheet, read_tables(path)):
            if sheet.has_rgb or sheet.has_readings:
                colours += _in_columns(sheet, wants_rgb)
                notes += [] if has_keywords else _skipped_lines(sheet.table, file)
    else:
        colours = list(_in_lines(split_lines(text, file), file))
    if not colours:
        raise InputError("lists no colours; head its columns name,hex or name,R,G,B or name,L,a,b", file)
    return colours, notes


def _skipped_lines(table: Table, file: str) -> list[str]:
    """A note for each line below the header that the reader took for a remark."""
    header_line = table.header_line or math.inf
    remarks = [each for each in table.statements if each.text and (each.line or 0) > header_line]
    return [f"{file}, line {remark.line}: skipped {quoted(remark.text.strip())}" for remark in remarks]


def _in_columns(sheet: Sheet, wants_rgb: bool) -> list[NamedColour]:
    """A table with a column for each coordinate, or with spectra."""
    if not sheet.table.rows:
        return []
    space: Space = "rgb" if sheet.has_rgb and (wants_rgb or not sheet.has_readings) else "lab"
    table = sheet.table if space == "rgb" else sheet.table.take(sheet.read_rows)
    values = _rgb_in(sheet) if space == "rgb" else _lab_in(sheet, table)
    unused = [column for column, heading in enumerate(table.fields) if role_of(heading) in (None, "name", "id")]
    names = table.cells(_name_column(table.fields, [column for column in unused if any(table.cells(column))]))
    return [
        NamedColour(one_line(name) or f"line {line}", space, tuple(row))
        for name, line, row in zip(names, table.lines, values.tolist(), strict=True)
    ]


def _rgb_in(sheet: Sheet) -> Array:
    table, values = sheet.table, sheet.raw_rgb
    scale = table.rgb_scale or 255
    table.check_range(values, sheet.columns.only(RGB), 0, scale)
    if not table.rgb_scale and values.max() <= 1 and (values % 1).any():
        raise InputError("has RGB values that seem to be on 0-1; give them on 0-255", sheet.file)
    return values / scale


def _lab_in(sheet: Sheet, read_rows: Table) -> Array:
    """Lab columns skip a chart's checks, since a list may well be all bright oranges, or all black."""
    if sheet.columns.bands or not sheet.columns.has(LAB):
        return sheet.lab[0]
    columns = sheet.columns.only(LAB)
    check_cielab_d50(all_statements(sheet.table, columns), True, sheet.file)
    values = read_rows.numbers(columns)
    read_rows.check_range(values, columns, *LAB_LIMITS)
    return values


def _name_column(headings: list[str], candidates: list[int]) -> int | None:
    """The first candidate that is headed like a name, or else the first of all."""
    named = [column for column in candidates if _NAME_HEADING.search(headings[column])]
    return next(iter(named or candidates), None)


def _in_lines(lines: list[tuple[int, str]], file: str) -> Iterator[NamedColour]:
    """One whole colour on each line, beside its name. Under a "hex" heading the # may be left out."""
    lines = [(number, line) for number, line in lines if not _COMMENT.match(line)]
    for index, (_, line) in enumerate(lines):
        if _COLOUR_IN_LINE.search(line):
            yield from (_anywhere_in(line, file, number) for number, line in lines[index:])
            return
        delimiter = _delimiter_of(line)
        headings = split_cells(line, delimiter)
        next_line = lines[index + 1][1] if index + 1 < len(lines) else ""
        is_title = any(map(_is_hex_heading, split_cells(next_line, _delimiter_of(next_line))))
        if any(map(_is_hex_heading, headings)) and not is_title:
            yield from _under_headings(headings, records(lines[index + 1 :], delimiter, file), file)
            return


def _delimiter_of(line: str) -> str:
    return next((each for each in DELIMITERS if each in line), ",")


def _is_hex_heading(heading: str) -> bool:
    return len(heading) <= _LONGEST_HEADING and bool(_HEX_HEADING.fullmatch(heading))


def _under_headings(headings: list[str], rows: Iterable[tuple[int, list[str]]], file: str) -> Iterator[NamedColour]:
    is_hex = list(map(_is_hex_heading, headings))
    code_column = is_hex.index(True)
    name_column = _name_column(headings, [column for column in range(len(headings)) if not is_hex[column]])
    for number, row in rows:
        if row[: len(headings)] == headings:  # lists pasted one under another
            continue
        cells = dict(enumerate(row))
        name = "" if name_column is None else cells.get(name_column, "")
        yield typed_colour(cells.get(code_column, ""), name, file, number)


def _anywhere_in(line: str, file: str, number: int) -> NamedColour:
    found = list(_COLOUR_IN_LINE.finditer(line))
    if len(found) != 1:
        remedy = "head the colours' column hex" if found else f"write one like {_FORMS}"
        raise InputError(f"holds {len(found) or 'no'} colours; {remedy}", file, number)
    (colour,) = found
    before, after = line[: colour.start()], line[colour.end() :]
    name = before.strip(DELIMITERS + '"') or after.strip(DELIMITERS + '"')
    return typed_colour(colour[0].rstrip(DELIMITERS), name.replace('""', '"'), file, number)
