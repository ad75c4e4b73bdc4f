"""Giving readings the RGB values of a separate reference file."""

import re
from collections.abc import Callable, Hashable, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import PADDING_ID, Origin
from lattreg_cli.measurements.sheet import Sheet

_READ_AGAIN = 3.0  # L*: two readings of one page typically differ by less, and two pages by more
_CLEARLY_BETTER = 0.3  # in the correlation of L* with RGB, which is near 0.9 for the right page and 0 for another


class Join(NamedTuple):
    chart: Sheet
    readings: Sheet
    rows: Sequence[int]  # of the chart, for each row of the readings
    key: str = ""  # what they were matched by
    renumbered: bool = False  # the readings' own IDs and locations start again on each page

    @property
    def read_rows(self) -> list[int]:
        """The chart's row for each reading, leaving out the rows that are blank."""
        return [self.rows[row] for row in self.readings.read_rows]


def _plain(text: str) -> str:
    """An ID as a spreadsheet may have respelled it: 007 and 7.0 are 7, and A01 is A1."""
    return re.sub(r"(?<![\d.])0+(?=\d)|[.,]0+$", "", text)


Key = Callable[[Origin], Hashable]
_TEXT_KEYS: list[Key] = [lambda origin: _plain(origin.id), lambda origin: _plain(origin.name)]
_FOLDED_KEYS: list[Key] = [lambda origin: _plain(origin.id).lower(), lambda origin: _plain(origin.name).lower()]
# For the chart and for the readings, in the order tried.
_KEY_PAIRS: list[tuple[Key, Key]] = [
    (_TEXT_KEYS[0], _TEXT_KEYS[0]),
    (lambda origin: origin.location, lambda origin: origin.location),
    *product(_TEXT_KEYS, _TEXT_KEYS),
    *product(_FOLDED_KEYS, _FOLDED_KEYS),
]


def join(sheets: list[Sheet]) -> list[Join]:
    """Each sheet of readings with the RGB values that were printed."""
    without_rgb = [sheet for sheet in sheets if sheet.has_readings and not sheet.has_rgb]
    charts = [sheet for sheet in sheets if not sheet.has_readings]
    pages = _as_pages(charts[0], without_rgb) if len(charts) == 1 else []
    joins = {page.readings: page for page in pages}
    for sheet in sheets:
        if not sheet.has_readings or sheet in joins:
            continue
        if sheet.has_rgb:
            joins[sheet] = _as_supplement(sheet, sheets) or Join(sheet, sheet, range(len(sheet)))
        else:
            chart = find_chart(sheet, sheets)
            joins[sheet] = Join(chart, sheet, *match_rows(chart, sheet))
    return list(joins.values())


def _as_supplement(readings: Sheet, sheets: list[Sheet]) -> Join | None:
    """A few patches that another file left blank. They take that file's RGB scale, which so few cannot show."""
    for chart in sheets:
        if not (chart.has_rgb and 0 < len(chart.read_rows) < len(chart) and len(readings) < len(chart)):
            continue
        blank = sorted(set(range(len(chart))) - set(chart.read_rows))
        row_of = {tuple(chart.raw_rgb[row]): row for row in (*chart.read_rows, *blank)}
        wanted = [tuple(rgb) for rgb in readings.raw_rgb]
        if all(rgb in row_of for rgb in wanted):
            return Join(chart, readings, [row_of[rgb] for rgb in wanted], "RGB", renumbered=True)
    return None


def _as_pages(chart: Sheet, without_rgb: list[Sheet]) -> list[Join]:
    """Files of one page each, with no IDs or with IDs that start again on every page. Empty if they are not that."""
    pages = [sheet for sheet in without_rgb if len(sheet) < len(chart)]
    matched = {page: match_rows(chart, page)[0] for page in pages if fits(chart, page)}
    ids_suffice = len(matched) == len(pages) and not any(_clash(matched, *pair) for pair in combinations(pages, 2))
    if len(pages) < 2 or ids_suffice:
        return []
    if sum(map(len, pages)) % len(chart):
        if any(origin.id or origin.name for page in pages for origin in page.origins):
            return []
        counts = " + ".join(f"{len(page)}" for page in pages)
        problem = f"{counts} readings without IDs do not make up the {len(chart)} patches of {chart.file}"
        raise InputError(
            f"{problem}; give a whole file for every page, or add an ID column", ", ".join(page.file for page in pages)
        )
    lightness = chart.raw_rgb.sum(axis=1)
    # A page whose IDs run from 1 may list them in any order.
    order = {page: np.array(rows) for page, rows in matched.items() if sorted(rows) == list(range(len(rows)))}
    joins, start = [], 0
    while pages:
        # The order given is kept unless the readings show it to be wrong, as when page10 sorts before page2.
        places = {page: (start + order.get(page, np.arange(len(page)))) % len(chart) for page in pages}
        scores = [_correlation(lightness[rows[page.read_rows]], page.lab[0][:, 0]) for page, rows in places.items()]
        first_plausible = next(at for at, score in enumerate(scores) if score > max(scores) - _CLEARLY_BETTER)
        page = pages.pop(first_plausible)
        joins.append(Join(chart, page, places[page].tolist(), f"row order, from its row {start + 1}", renumbered=True))
        start = (start + len(page)) % len(chart)
    return joins


def _clash(matched: dict[Sheet, list[int]], first: Sheet, second: Sheet) -> bool:
    """Whether the two claim the same rows of the chart for different colours."""
    first_rows, second_rows = (np.take(matched[page], page.read_rows) for page in (first, second))
    _, here, there = np.intersect1d(first_rows, second_rows, return_indices=True)
    return bool(len(here) and np.median(np.abs(first.lab[0][here, 0] - second.lab[0][there, 0])) > _READ_AGAIN)


def _correlation(first: Array, second: Array) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def match_rows(chart: Sheet, readings: Sheet) -> tuple[list[int], str]:
    """For each reading, its row of the chart; and what they were matched by."""
    unknown: Origin | None = None
    for chart_key, reading_key in _KEY_PAIRS:
        keys = [(chart_key(origin), row) for row, origin in enumerate(chart.origins)]
        rows = dict(keys)
        real_keys = [key for key, _ in keys if key != PADDING_ID]
        unique = len(set(real_keys)) == len(real_keys)
        wanted = [reading_key(origin) for origin in readings.origins]
        if not (unique and all(rows) and any(wanted)):
            continue
        missing = [origin for key, origin in zip(wanted, readings.origins, strict=True) if key not in rows]
        by_location = isinstance(wanted[0], tuple)
        if not missing and not (by_location and unknown):  # an unknown ID means another chart, whatever its layout
            return [rows[key] for key in wanted], "location" if by_location else "patch ID"
        unknown = unknown or next(iter(missing), None)
    if unknown:
        problem = f"patch {unknown.id or unknown.name or 'without an ID'} is not in {chart.file}"
        raise InputError(f"{problem}; give the reference file of the chart that was read", readings.file, unknown.line)
    if len(chart) != len(readings):
        problem = f"has {len(readings)} readings for the {len(chart)} patches of {chart.file}"
        remedy = "give the files of all its pages, or give both an ID column"
        raise InputError(f"{problem}, and no unique IDs to join them by; {remedy}", readings.file)
    return list(range(len(chart))), "row order"


def find_chart(readings: Sheet, sheets: list[Sheet]) -> Sheet:
    """The sheet with the RGB values for readings that have none."""
    with_rgb = [sheet for sheet in sheets if sheet.has_rgb]
    charts = [sheet for sheet in with_rgb if not sheet.has_readings] or with_rgb
    if not charts:
        problem = "holds readings but no RGB values, so nothing says what was printed"
        raise InputError(f"{problem}; give the chart's reference file as well, or export both together", readings.file)
    charts = [chart for chart in charts if chart.source == readings.source] or charts
    fitting = [chart for chart in charts if fits(chart, readings)] if len(charts) > 1 else charts
    fitting = [chart for chart in fitting if len(chart) == len(readings)] or fitting or charts[:1]
    if len(fitting) == 1:
        return fitting[0]
    # Several charts have the same IDs, so the order in which the files were given must decide.
    same_length = [sheet for sheet in sheets if not sheet.has_rgb and len(sheet) == len(readings)]
    if len(same_length) != len(fitting):
        names = " and ".join(chart.file for chart in fitting)
        raise InputError(f"fits {names} alike; give one reference file for each file of readings", readings.file)
    return fitting[same_length.index(readings)]


def fits(chart: Sheet, readings: Sheet) -> bool:
    try:
        match_rows(chart, readings)
    except InputError:
        return False
    return True
