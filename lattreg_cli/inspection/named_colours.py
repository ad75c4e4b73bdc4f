"""Colours as people type them or list them in a file: hex codes, RGB on 0-255, and D50 Lab."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE, read_limited
from lattreg_cli.measurements.cgats import is_cgats
from lattreg_cli.measurements.columns import LAB, RGB, role_of
from lattreg_cli.measurements.declared import all_statements, check_cielab_d50
from lattreg_cli.measurements.delimited import has_header, records, split_cells
from lattreg_cli.measurements.formats import as_text, read_tables
from lattreg_cli.measurements.sheet import LAB_LIMITS, Sheet
from lattreg_cli.measurements.table import quoted, split_lines, to_number
from lattreg_cli.spelling import one_line

MAX_LIST_BYTES = 20 * MEGABYTE
_FORMS = "'#c8102e' (in quotes), rgb:200,16,46 or lab:50,20,-30"
_HEX = re.compile(r"(?i)#?([0-9a-f]{6})|#([0-9a-f]{3})")
_TRIPLE = re.compile(r"(?i)(rgb|lab) ?[:(](.*?)\)?")
# What sets out to be a colour within a line, even if it is mistyped. A short number, as in "#12", is a name.
_ATTEMPT = re.compile(r"(?i)(?<![\w#])(?:#(?!\d{1,2}\b)[0-9a-f]\w*|(?:rgb|lab) ?[:(] *[-−+.\d][-−+.\d,; ]*\)?)")
_HEX_HEADING = re.compile(
    r"(?i)(?:\w+[ _-]?)?(?:hex(?:adecimal)?|html)(?:[ _-]?(?:code|value|colou?r|rgb))?(?: ?\(.*\))?"
)
_NAME_HEADING = re.compile(r"(?i)name|label|swatch|^colou?r$")
_DELIMITERS = "\t;,| "


class NamedColour(NamedTuple):
    name: str
    space: Literal["rgb", "lab"]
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
    # Semicolons between the numbers leave room for decimal commas.
    parts = re.split(r"\s*;\s*" if ";" in text else r"\s*,\s*|\s+", triple[2].strip()) if triple else []
    values = np.array([math.nan if "%" in part else to_number(part) for part in parts])
    if not triple or len(values) != 3 or not np.isfinite(values).all():
        raise InputError(f"{quoted(text)} is not a colour; write it like {_FORMS}", file, line)
    if triple[1].lower() == "lab":
        if ((values < LAB_LIMITS[0]) | (values > LAB_LIMITS[1])).any():
            raise InputError(f"{quoted(text)} is not a real colour; give L* on 0-100, then a* and b*", file, line)
        return NamedColour(name, "lab", tuple(values.tolist()))
    if values.min() < 0 or values.max() > 255:
        raise InputError(f"{quoted(text)} is out of range; give R, G and B on 0-255", file, line)
    return NamedColour(name, "rgb", tuple((values / 255).tolist()))


def read_colours(path: Path, wants_rgb: bool = False) -> tuple[list[NamedColour], list[str]]:
    """The colours that a file lists, and notes on it. Where it has both, Lab is used unless RGB is wanted."""
    if not path.exists():
        raise InputError(f"is neither a file nor a colour; write a colour like {_FORMS}", path)
    file = str(path)
    text = as_text(read_limited(path, MAX_LIST_BYTES, "a list of colours"), file)
    colours, notes = [], []
    if is_cgats(text) or text.lstrip().startswith("<") or has_header(text, file):
        sheets = [sheet for sheet in map(Sheet, read_tables(path)) if sheet.has_rgb or sheet.has_readings]
        for sheet in sheets:
            colours += _in_columns(sheet, wants_rgb)
            rest = [each for each in sheet.table.statements if (each.line or 0) > (sheet.table.header_line or math.inf)]
            notes += [f"{file}, line {each.line}: skipped {quoted(each.text.strip())}" for each in rest if each.text]
            notes = [] if is_cgats(text) else notes  # its keywords may follow the header
    else:
        colours = list(_in_lines(split_lines(text, file), file))
    if not colours:
        raise InputError("lists no colours; head its columns name,hex or name,R,G,B or name,L,a,b", file)
    return colours, notes


def _in_columns(sheet: Sheet, wants_rgb: bool) -> list[NamedColour]:
    """A table with a column for each coordinate, or with spectra."""
    table, columns = sheet.table, sheet.columns
    if not table.rows:
        return []
    space: Literal["rgb", "lab"] = "rgb" if sheet.has_rgb and (wants_rgb or not sheet.has_readings) else "lab"
    if space == "rgb":
        values, scale = sheet.raw_rgb, table.rgb_scale or 255
        table.check_range(values, columns.only(RGB), 0, scale)
        if not table.rgb_scale and values.max() <= 1 and (values % 1).any():
            raise InputError("has RGB values that seem to be on 0-1; give them on 0-255", sheet.file)
        values = values / scale
    elif columns.has(LAB) and not columns.bands:  # unlike a chart's, these may all be bright oranges or all black
        check_cielab_d50(all_statements(table, columns.only(LAB)), True, sheet.file)
        values = table.numbers(columns.only(LAB))
        table.check_range(values, columns.only(LAB), *LAB_LIMITS)
    else:
        values = sheet.lab[0]
    others = [column for column, heading in enumerate(table.fields) if role_of(heading) in (None, "name", "id")]
    names = table.cells(_name_column(table.fields, [column for column in others if any(table.cells(column))]))
    return [
        NamedColour(one_line(name) or f"line {line}", space, tuple(row))
        for name, line, row in zip(names, table.lines, values.tolist(), strict=True)
    ]


def _name_column(headings: list[str], candidates: list[int]) -> int | None:
    return min(candidates, key=lambda column: not _NAME_HEADING.search(headings[column]), default=None)


def _in_lines(lines: list[tuple[int, str]], file: str) -> Iterator[NamedColour]:
    """One whole colour on each line, beside its name. Under a "hex" heading the # may be left out."""
    lines = [(number, line) for number, line in lines if not re.match(r"\s*#(\s|$)", line)]
    for index, (_, line) in enumerate(lines):
        if _ATTEMPT.search(line):
            yield from (_anywhere_in(line, file, number) for number, line in lines[index:])
            return
        delimiter = next((each for each in _DELIMITERS if each in line), ",")
        headings = split_cells(line, delimiter)
        codes = [column for column, heading in enumerate(headings) if _HEX_HEADING.fullmatch(heading)]
        if codes and not any(_HEX_HEADING.search(later) for _, later in lines[index + 1 : index + 2]):
            named = _name_column(headings, [column for column in range(len(headings)) if column not in codes])
            for number, row in records(lines[index + 1 :], delimiter, file):
                cells = row + [""] * len(headings)
                if cells[: len(headings)] != headings:
                    yield typed_colour(cells[codes[0]], "" if named is None else cells[named], file, number)
            return


def _anywhere_in(line: str, file: str, number: int) -> NamedColour:
    attempts = list(_ATTEMPT.finditer(line))
    if len(attempts) != 1:
        remedy = "head the colours' column hex" if attempts else f"write one like {_FORMS}"
        raise InputError(f"holds {len(attempts) or 'no'} colours; {remedy}", file, number)
    rest = line[: attempts[0].start()].strip(_DELIMITERS + '"') or line[attempts[0].end() :].strip(_DELIMITERS + '"')
    return typed_colour(attempts[0][0].rstrip(_DELIMITERS), rest.replace('""', '"'), file, number)
