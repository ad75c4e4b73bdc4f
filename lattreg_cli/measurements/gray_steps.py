"""A wedge's table, as black-and-white printers write it, rewritten with the usual RGB and Lab columns.

Such a table may have one column of steps in place of RGB, or none at all, and L* alone or density in place of Lab.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import compress
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.columns import RGB, role_of, wedge_role
from lattreg_cli.measurements.scales import RGB_SCALES
from lattreg_cli.measurements.sheet import Sheet
from lattreg_cli.measurements.table import Table, quoted, to_number

_DENSITY_LIMITS = -0.05, 4.0
_FEWEST_IMPLIED_STEPS = 5
_WIDEST_NUMBERING_GAP = 3  # a row or two may have been deleted
_FAILED_READING = re.compile(r"(?i)\s*(#[A-Z/0]+[!?]?|n/?a|\?+|-)(\s|$)")  # as a spreadsheet or a person marks one
_IN_ORDER = 0.85  # the correlation of L* with the row's number, which is over 0.95 for a wedge in order
_STRONGEST_TONE = 25  # chroma; sepia reaches 15. More may be a colour ink, unless a GRAY column says otherwise.
_TINT_SCATTER = 2.5  # how far a* and b* typically lie from a smooth function of L*; colour charts give over 15


def with_wedges_rewritten(files: list[list[Table]]) -> list[list[Table]]:
    """The same tables, if any of them has colours in its RGB columns."""
    sheets = [Sheet(table) for tables in files for table in tables]
    if any(_has_colours(sheet) for sheet in sheets):
        return files
    has_chart = any(sheet.has_rgb or _first_column(sheet.table, "gray") is not None for sheet in sheets)
    return [[_with_rgb(_with_lab(table), has_chart, len(table.fields) == 1) for table in tables] for tables in files]


def lists_patches(table: Table) -> bool:
    """Whether the table itself says what was printed, as RGB or as gray steps."""
    if Sheet(table).has_rgb:
        return True
    return _first_column(table, "gray") is not None and Sheet(with_wedges_rewritten([[table]])[0][0]).has_rgb


def _has_colours(sheet: Sheet) -> bool:
    if not sheet.has_rgb:
        return False
    red, green, blue = (sheet.columns.every(role)[0] for role in RGB)
    triples = ([to_number(row[column]) for column in (red, green, blue)] for row in sheet.table.rows)
    return any(max(triple) > min(triple) for triple in triples)


def _first_column(table: Table, role: str) -> int | None:
    """The first column with this `wedge_role` that holds anything."""
    named = (column for column, heading in enumerate(table.fields) if wedge_role(heading) == role)
    return next((column for column in named if not table.is_blank([column])), None)


def _with_lab(table: Table) -> Table:
    """L* alone, or density, as Lab. Without a* and b*, the print is taken to be neutral."""
    if (named_lab := _first_column(table, "lightness")) is not None and not Sheet(table).columns.has(["L*"]):
        fields = ["L*" if column == named_lab else heading for column, heading in enumerate(table.fields)]
        table = replace(table, fields=fields)  # QuadToneRIP heads that column "Lab"
    sheet = Sheet(table)
    tints = [*sheet.columns.every("a*"), *sheet.columns.every("b*")]
    has_tint = any(row[column] for row in table.rows for column in tints)
    if table.estimated or has_tint or (sheet.has_readings and not tints):
        return table

    if (column := _first_column(table, "lightness")) is not None:
        table = _with_columns(table, tints, _neutral_tints(table.cells(column)))
        return replace(table, lab_note="L* alone, so the tint is taken as neutral")
    if (column := _first_column(table, "density")) is None or sheet.has_readings:
        return table
    cells = table.cells(column)
    filled = table.take([row for row, cell in enumerate(cells) if cell])
    densities = filled.numbers([column])
    filled.check_range(densities, [column], *_DENSITY_LIMITS)
    converted = iter(_as_cells(116 * compress(10 ** -densities[:, 0]) - 16))
    lightness = [next(converted) if cell else "" for cell in cells]
    table = _with_columns(table, [*tints, *sheet.columns.every("L*")], {"L*": lightness, **_neutral_tints(cells)})
    return replace(table, lab_note="density, so the tint is taken as neutral")


def _neutral_tints(readings: list[str]) -> dict[str, list[str]]:
    """Columns of a* and b*. A step that was not read stays blank."""
    zeros = ["0" if cell else "" for cell in readings]
    return {"a*": zeros, "b*": zeros}


def _with_rgb(table: Table, has_chart: bool, is_one_column: bool) -> Table:
    """The steps as R = G = B. If another table lists the patches, then only a GRAY column is taken for steps."""
    sheet = Sheet(table)
    if sheet.columns.has(["R"]) or sheet.columns.has(["G"]) or _has_other_inks(table) or not table.rows:
        return table
    column = _first_column(table, "gray")
    if column is None and (has_chart or not sheet.has_readings):
        return table
    if sheet.has_readings and not _is_one_tone(sheet.lab[0], strongest=inf if column is not None else _STRONGEST_TONE):
        return table

    column = _first_column(table, "step") if column is None else column
    if column is not None:
        shares, note = _shares(table, column)
    elif _is_in_order(sheet):
        _check_no_row_is_lost(table, is_one_column)
        _check_no_uneven_count(table)
        shares, note = np.linspace(0, 1, len(sheet)), f"its {len(sheet)} rows taken as even steps"
    else:
        return table

    starts_at_paper = (
        not sheet.has_readings or np.cov(shares[sheet.read_rows], sheet.lab[0][:, 0], bias=True)[0, 1] <= 0
    )
    cells = _as_cells(255 * (1 - shares if starts_at_paper else shares))
    inks = [at for at, heading in enumerate(table.fields) if _is_ink(heading)]
    table = _with_columns(table, inks, dict.fromkeys(("Red", "Green", "Blue"), cells))
    direction = "from paper to black" if starts_at_paper else "from black to paper"
    return replace(table, rgb_scale=255, rgb_note=f"{note}, {direction}")


def _is_ink(heading: str) -> bool:
    return role_of(heading) in ("cyan", "magenta", "black", "other ink") or heading.upper().startswith("CMY")


def _has_other_inks(table: Table) -> bool:
    """i1Profiler lists a wedge as CMYK with only the black filled in. A lone C beside Lab is chroma."""
    others = [at for at, heading in enumerate(table.fields) if _is_ink(heading) and wedge_role(heading) != "gray"]
    return len(others) > 1 and not table.is_blank(others)


def _is_one_tone(lab: Array, strongest: float) -> bool:
    """Whether the readings lie along one curve near the gray axis, as those of a toned print do."""
    powers = np.vander(lab[:, 0] / 100, 4)
    scatter = lab[:, 1:] - powers @ np.linalg.lstsq(powers, lab[:, 1:])[0]
    is_smooth = np.median(np.hypot(*scatter.T)) < _TINT_SCATTER
    return bool(is_smooth and np.quantile(np.hypot(*lab[:, 1:].T), 0.9) < strongest)


def _is_in_order(sheet: Sheet) -> bool:
    """Whether the rows can be taken as even steps."""
    lightness = sheet.lab[0][:, 0]
    if len(sheet) < _FEWEST_IMPLIED_STEPS or not np.ptp(lightness):
        return False
    return bool(abs(np.corrcoef(lightness, sheet.read_rows)[0, 1]) >= _IN_ORDER)


def _check_no_row_is_lost(table: Table, is_one_column: bool) -> None:
    """A line that the reader skipped may have been a step, and then every other row would be out of its place."""
    header = table.header_line
    if header is None:
        return
    remarks = [each for each in table.statements if (each.line or 0) > header and _FAILED_READING.match(each.text)]
    lost = [remark.line for remark in remarks]
    if is_one_column:  # in a single column, an empty cell is an empty line
        lines = np.array([header, *table.lines])
        gaps = np.diff(lines)
        lost += (lines[:-1][gaps > gaps.min()] + 1).tolist()
    if lost:
        problem = "has no reading, and without a column of steps it is not known whether it stands for one"
        raise InputError(
            f"{problem}; delete the line, or give each row's step in a column headed GRAY", table.file, lost[0]
        )


def _check_no_uneven_count(table: Table) -> None:
    """A column before the readings may hold the steps under a heading that is not known."""
    for column, heading in enumerate(table.fields):
        if role_of(heading) not in (None, "id", "name") or wedge_role(heading):
            break
        gaps = np.diff([to_number(cell) for cell in table.cells(column)])
        if ((gaps > 0).all() or (gaps < 0).all()) and np.abs(gaps).max() > 1.5 * np.abs(gaps).min():
            problem = f"its column {quoted(heading)} counts unevenly, so the rows may not be even steps"
            raise InputError(f"{problem}; give each row's step in a column headed GRAY", table.file, table.header_line)


def _shares(table: Table, column: int) -> tuple[Array, str]:
    """How far along the wedge each step is, on 0-1, and a note of the scale."""
    values = table.numbers([column])
    steps = np.unique(values)
    is_numbered = len(steps) > 2 and steps[0] in (0, 1) and not (steps % 1).any() and np.median(np.diff(steps)) == 1
    if is_numbered and np.diff(steps).max() <= _WIDEST_NUMBERING_GAP:
        return (values[:, 0] - steps[0]) / np.ptp(steps), f"steps numbered {steps[0]:g} to {steps[-1]:g}"
    # Unless the largest value is a scale's top, the next one decides, so that a mistyped value is named.
    top = steps[-1] if steps[-1] in RGB_SCALES else steps[-2:][0]
    scale = next((scale for scale in RGB_SCALES if top <= scale), RGB_SCALES[-1])
    table.check_range(values, [column], 0, scale)
    return values[:, 0] / scale, f"steps on 0-{scale:g}"


def _as_cells(values: Array) -> list[str]:
    return [f"{value:.6f}" for value in values]


def _with_columns(table: Table, dropped: Sequence[int], added: dict[str, list[str]]) -> Table:
    """A dropped column only loses its heading, so that the others keep their numbers in messages."""
    fields = ["" if column in dropped else heading for column, heading in enumerate(table.fields)]
    rows = [[*row, *cells] for row, *cells in zip(table.rows, *added.values(), strict=True)]
    return replace(table, fields=[*fields, *added], rows=rows)
