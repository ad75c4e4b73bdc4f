"""Giving readings the RGB values of a separate reference file."""

import re
from collections.abc import Callable, Hashable
from itertools import product

from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import PADDING_ID, Origin
from lattreg_cli.measurements.sheet import Sheet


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


def match_rows(chart: Sheet, readings: Sheet) -> tuple[list[int], str]:
    """For each reading, its row of the chart; and what they were matched by."""
    unknown: Origin | None = None
    for chart_key, reading_key in _KEY_PAIRS:
        keys = [(chart_key(origin), row) for row, origin in enumerate(chart.origins)]
        rows = dict(keys)
        unique = len(rows) >= len(keys) - max(0, sum(key == PADDING_ID for key, _ in keys) - 1)
        wanted = [reading_key(origin) for origin in readings.origins]
        if not (unique and all(rows) and any(wanted)):
            continue
        missing = [origin for key, origin in zip(wanted, readings.origins, strict=True) if key not in rows]
        by_location = isinstance(wanted[0], tuple)
        if not missing and not (by_location and unknown):
            return [rows[key] for key in wanted], "location" if by_location else "patch ID"
        unknown = unknown or next(iter(missing), None)
    if unknown:
        problem = f"patch {unknown.id or unknown.name or 'without an ID'} is not in {chart.file}"
        raise InputError(f"{problem}; give the reference file of the chart that was read", readings.file, unknown.line)
    if len(chart) != len(readings):
        problem = f"has {len(readings)} readings for the {len(chart)} patches of {chart.file}"
        raise InputError(f"{problem}, and no unique IDs to join them by; give both an ID column", readings.file)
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
    rivals = [sheet for sheet in sheets if not sheet.has_rgb and len(sheet) == len(readings)]
    if len(rivals) != len(fitting):
        names = " and ".join(chart.file for chart in fitting)
        raise InputError(f"fits {names} alike; give one reference file for each file of readings", readings.file)
    return fitting[rivals.index(readings)]


def fits(chart: Sheet, readings: Sheet) -> bool:
    try:
        match_rows(chart, readings)
    except InputError:
        return False
    return True
