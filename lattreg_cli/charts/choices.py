"""What can be asked of a chart: its page size, its instrument and its number of patches. Lengths are in millimetres.

It does not import numpy, so that the command line can read it and still start quickly.
"""

import re
from typing import Final, Literal, NamedTuple

from lattreg_cli.errors import ChoiceError

ChartKind = Literal["profiling", "base", "refine", "verify", "wedge"]
InstrumentName = Literal["i1pro", "i1pro3plus", "colormunki"]


class PageSize(NamedTuple):
    name: str
    width: float
    height: float


class Instrument(NamedTuple):
    title: str
    code: str  # printtarg's name for it
    clip_border: float  # the width that printtarg leaves blank at the left of its image, for the clip of a ruler


class PatchCounts(NamedTuple):
    usual: int
    fewest: int


PAGE_SIZES = (
    PageSize("A4", 210, 297),
    PageSize("A3", 297, 420),
    PageSize("A3+", 329, 483),
    PageSize("A2", 420, 594),
    PageSize("Letter", 215.9, 279.4),
    PageSize("Legal", 215.9, 355.6),
    PageSize("4x6", 101.6, 152.4),
    PageSize("5x7", 127, 177.8),
    PageSize("13x19", 330.2, 482.6),
)
SHORTEST_SIDE, LONGEST_SIDE = 50, 1200
INSTRUMENTS: dict[InstrumentName, Instrument] = {
    "i1pro": Instrument("i1Pro", "i1", 19.5),
    "i1pro3plus": Instrument("i1Pro 3 Plus", "3p", 19.5),
    "colormunki": Instrument("ColorMunki", "CM", 0),
}
COUNTS: dict[ChartKind, PatchCounts] = {
    "profiling": PatchCounts(500, 64),
    "base": PatchCounts(60, 20),
    "refine": PatchCounts(200, 20),
    "verify": PatchCounts(200, 20),
    "wedge": PatchCounts(52, 11),  # these count steps, each of which is printed more than once
}
MOST_STEPS = 256  # in a wedge, since its pages have 8 bits
FEWEST_FOCUSED = 100  # patches in a focused chart that must also make a profile on its own
FEWEST_GRAYS = 5  # in a verification chart, which is enough to measure the gray balance
GRAY: Final = "gray"  # the focus for black-and-white work

_MILLIMETRES_IN = {"": 1, "mm": 1, "cm": 10, "in": 25.4}
_SIDES = re.compile(r"(\d+(?:\.\d+)?)x(\d+(?:\.\d+)?)(|mm|cm|in)")


def page_size(text: str) -> PageSize:
    """One of PAGE_SIZES by its name, or a width and a height such as 100x148, 10x15cm or 8x10in."""
    spelled = "".join(text.lower().replace("×", "x").replace(",", ".").split())
    for size in PAGE_SIZES:
        if spelled == size.name.lower():
            return size
    if not (match := _SIDES.fullmatch(spelled)):
        names = ", ".join(size.name for size in PAGE_SIZES)
        raise ChoiceError(f"{text!r} is not a page size; use one of {names}, or a width and height such as 100x148mm")
    width, height = (round(float(side) * _MILLIMETRES_IN[match[3]], 1) for side in match.group(1, 2))
    if min(width, height) < SHORTEST_SIDE or max(width, height) > LONGEST_SIDE:
        problem = f"a page of {width:g} by {height:g} mm is outside the limits of {SHORTEST_SIDE} to {LONGEST_SIDE} mm"
        raise ChoiceError(f"{problem} a side; for another unit, write it as in 8x10in or 10x15cm")
    return PageSize(f"{width:g}x{height:g}mm", width, height)
