"""The chart as it was read: where each patch lies, its colour, its error, and whether it was misread."""

from collections import defaultdict
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.checks import Misreads
from lattreg_cli.colour import hex_codes, to_relative
from lattreg_cli.measurements import Patches
from lattreg_cli.quality.evaluation import Evaluation, predicted
from lattreg_cli.quality.fairness import nearest_rgb
from lattreg_cli.quality.report.plots import round_ticks
from lattreg_cli.transform.cms import from_lab
from lattreg_cli.transform.spaces import built_in

_MOST_STRIPS = 45  # in one panel
_MOST_POSITIONS = 80
_LONGEST_NAME = 7  # characters that fit beside a strip
LEAST_ERROR_SCALE = 3.0  # ΔE76 of the darkest shade, so that a sound chart looks pale
_CAST_GRAY = np.array([65.0, 0, 0])
_CAST_REACH = 35  # how far from that gray, in Lab, an error at the top of the scale is drawn
_ERROR_SHADES = np.array([[252, 250, 240], [250, 205, 120], [225, 95, 50], [110, 10, 45]]) / 255  # sRGB, evenly spaced


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    colour: str
    shade: str  # the colour that stands for the size of its error
    cast: str  # a gray, moved in the direction of its error
    label: str
    slipped: bool
    stray: bool


@dataclass(frozen=True)
class Panel:
    page: int
    cells: list[Cell]
    row_names: list[str]
    columns: int


@dataclass(frozen=True)
class ChartMap:
    panels: list[Panel]
    scale: dict[float, str]  # the shades of some round errors; the last is also that of all larger ones
    is_as_printed: bool  # otherwise the file gives no places, and the patches run in its order


def chart_map(misreads: Misreads, evaluation: Evaluation) -> ChartMap:
    patches, misses = misreads.chart, _misses_as_read(misreads.chart, evaluation)
    errors = np.linalg.norm(misses, axis=1)
    relative = to_relative(patches.lab, predicted(np.ones((1, 3)), evaluation.profile)[0])
    ticks = round_ticks(max(LEAST_ERROR_SCALE, np.percentile(errors, 95)), 6)
    colours, shades = hex_codes(from_lab(relative, built_in("sRGB"))), error_shades(errors / ticks[-1])
    magnified = _CAST_REACH * misses / np.maximum(errors, ticks[-1])[:, None]
    casts = hex_codes(from_lab(_CAST_GRAY + magnified, built_in("sRGB")))

    def cell(row: int, column: int, i: int) -> Cell:
        label = f"{patches.label(i)}: {errors[i]:.1f} ΔE"
        return Cell(row, column, colours[i], shades[i], casts[i], label, i in misreads.slipped, i in misreads.stray)

    printed = _printed_strips(patches)

    def strip_name(first: int) -> str:
        """The name or the ID of its first patch."""
        name = patches.origin(first).name if printed else ""
        return (name or patches.ids[first])[:_LONGEST_NAME]

    panels = []
    for number, page in enumerate(printed or _strips_in_file_order(patches), 1):
        for part in np.array_split(np.arange(len(page)), ceil(len(page) / _MOST_STRIPS)):
            rows = [page[k] for k in part]
            cells = [cell(row, column, i) for row, strip in enumerate(rows) for column, i in strip.items()]
            firsts = [strip[min(strip)] for strip in rows]
            names = [strip_name(first) for first in firsts]
            panels.append(Panel(number, cells, names, 1 + max(cell.column for cell in cells)))
    return ChartMap(panels, dict(zip(ticks, error_shades(ticks / ticks[-1]), strict=True)), printed is not None)


def _misses_as_read(chart: Patches, evaluation: Evaluation) -> Array:
    """Each reading less the Lab that was expected of it, before any repair or correction."""
    scored = evaluation.print if evaluation.is_measured else evaluation.forward
    nearest, same = nearest_rgb(chart.rgb, evaluation.patches.rgb)
    expected = np.where(same[:, None], scored.expected[nearest], predicted(chart.rgb, evaluation.profile))
    return chart.lab - expected


def error_shades(shares: Array) -> list[str]:
    """The colour that stands for each error, given as a share of the top of its scale."""
    stops = np.linspace(0, 1, len(_ERROR_SHADES))
    return hex_codes(np.column_stack([np.interp(shares, stops, channel) for channel in _ERROR_SHADES.T]))


Strip = dict[int, int]  # each patch's index, by its position from 0


def _printed_strips(patches: Patches) -> list[list[Strip]] | None:
    """The strips of each page, where every patch has a place of its own."""
    places = {place: index for index, place in enumerate(patches.locations) if place}
    if len(places) < len(patches) or max(place.position for place in places) > _MOST_POSITIONS:
        return None
    pages: dict[int, dict[int, Strip]] = defaultdict(lambda: defaultdict(dict))
    for place, index in sorted(places.items()):
        pages[place.page][place.strip][place.position - 1] = index
    return [list(strips.values()) for strips in pages.values()]


def _strips_in_file_order(patches: Patches) -> list[list[Strip]]:
    length = 10 * min(ceil(sqrt(len(patches)) / 10), _MOST_POSITIONS // 10)
    indices = range(len(patches))
    return [[dict(enumerate(indices[start : start + length])) for start in indices[::length]]]
