"""Which RGB values to print, so that the printer model learns the most from them.

A chart has anchors, which every profile rests on, and the rest of its patches go where the model is least sure.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import inf, sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.charts.chart import Chart, Codes, shuffled
from lattreg_cli.charts.choices import COUNTS, GRAY
from lattreg_cli.charts.picture import picture_probes
from lattreg_cli.charts.placement import Probes, place, whole_cube
from lattreg_cli.icc.container import Profile
from lattreg_cli.model.base import Base
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.model.uncertainty import Uncertainty
from lattreg_cli.transform.cms import from_lab
from lattreg_cli.transform.spaces import built_in


class Recipe(NamedTuple):
    title: str
    repeats: int  # further patches of white and of black, which set the whole profile's scale
    corners_from: float  # the fewest patches that hold all the corners; a smaller chart learns more inside the cube
    grays: float  # how many lie on R = G = B, for each square root of the number of patches
    neutrals: float  # the same, for those on or round the colours that print neutral
    rgb_error: float  # how far off, in RGB, the guess at the value that prints a given colour may be
    general_patches: int  # with a focus, at least this many patches still cover all colours
    general_share: float  # and at least this share of them


RECIPES = {
    "profiling": Recipe(
        "Profiling chart",
        repeats=2,
        corners_from=0,
        grays=0.75,
        neutrals=0.6,
        rgb_error=0.07,
        general_patches=64,
        general_share=0.5,
    ),
    "base": Recipe(
        "Chart with a base",
        repeats=1,
        corners_from=100,
        grays=0,
        neutrals=0.7,
        rgb_error=0.02,
        general_patches=12,
        general_share=0.35,
    ),
    "refine": Recipe(
        "Second chart",
        repeats=0,
        corners_from=inf,
        grays=0,
        neutrals=0.3,
        rgb_error=0,
        general_patches=6,
        general_share=0,
    ),
}
_PATCHES_A_REPEAT = 30  # white and black are repeated once for each this many patches, up to the recipe's number
_FOCUS_WHITES = 0.12  # the share of a gray focus that is bare paper, which every neutral is judged against
_LEAST_REACH = 0.02  # in RGB, round a picture's colours
_FEWEST_PATCHES = COUNTS["base"].fewest  # a gray focus adds whites only beyond these
_GOLDEN_ANGLE = np.pi * (3 - sqrt(5))
_WHITE, _BLACK = _ENDS = np.array([[1.0, 1, 1], [0, 0, 0]])


@dataclass(frozen=True)
class Knowledge:
    """What is known of the printer before the chart is printed."""

    kind: str  # one of RECIPES
    uncertainty: Uncertainty
    guide: Profile  # the best guess at which RGB prints a colour

    @classmethod
    def none(cls) -> "Knowledge":
        return cls("profiling", Uncertainty.before_readings(), built_in("sRGB"))

    @classmethod
    def of_bases(cls, bases: Sequence[Profile]) -> "Knowledge":
        return cls("base", Uncertainty.before_readings([Base.of(base) for base in bases]), bases[0])

    @classmethod
    def of_first_chart(cls, profile: Profile, model: PrinterModel) -> "Knowledge":
        return cls("refine", model.uncertainty(), profile)


def profiling_chart(count: int, known: Knowledge | None = None, focus: str | Path | None = None) -> Chart:
    """`focus` is GRAY, or the path of a picture."""
    known = known or Knowledge.none()
    codes = choose_patches(count, known, focus)
    aim = f", aimed at {Path(focus).name}" if focus else ""
    return Chart(codes[shuffled(codes)], RECIPES[known.kind].title + aim)


def choose_patches(count: int, known: Knowledge | None = None, focus: str | Path | None = None) -> Codes:
    known = known or Knowledge.none()
    recipe = RECIPES[known.kind]
    picture = None
    if isinstance(focus, Path):
        picture = picture_probes(focus, known.guide, _LEAST_REACH + recipe.rgb_error)
    general = max(recipe.general_patches, round(recipe.general_share * count)) if focus else count
    repeats = np.tile(_ENDS, (min(recipe.repeats, general // _PATCHES_A_REPEAT), 1))
    if not len(repeats):  # white always has a second reading, to show up a stain on the first
        repeats = _WHITE[None]
    rgb = _anchors(general, known, with_neutrals=focus != GRAY)
    if focus == GRAY:
        whites = min(round(_FOCUS_WHITES * (count - general)), count - _FEWEST_PATCHES)
        repeats = np.vstack([repeats, np.tile(_WHITE, (whites, 1))])
        rgb = np.vstack([rgb, _neutrals(count - general - whites, known)])

    def filled(total: int, uncertainty: Uncertainty, probes: Probes = whole_cube) -> Array:
        fixed = np.vstack([rgb, repeats])
        return np.vstack([rgb, place(total - len(fixed), fixed, uncertainty, probes)])

    # The few colours beside a second chart's focus show any drift, so they must span the cube by themselves.
    broad = Uncertainty.before_readings() if focus and known.kind == "refine" else known.uncertainty
    rgb = filled(general if picture else count, broad)
    if picture:
        rgb = filled(count, known.uncertainty, picture)
    return np.vstack([_distinct_codes(rgb), 255 * repeats.astype(np.int64)])


def _anchors(count: int, known: Knowledge, with_neutrals: bool) -> Array:
    """White and black, the other corners, a gray ramp, and neutrals."""
    recipe = RECIPES[known.kind]
    corners = np.array(list(product([0.0, 1.0], repeat=3))) if count >= recipe.corners_from else _ENDS
    grays = np.linspace(_BLACK, _WHITE, 2 + round(recipe.grays * sqrt(count)))[1:-1]
    neutrals = _neutrals(int(recipe.neutrals * sqrt(count)) if with_neutrals else 0, known)
    return np.vstack([corners, grays, neutrals])


def _neutrals(count: int, known: Knowledge) -> Array:
    """A spiral round the values that should print neutral, as wide as the likely error of that guess."""
    if not count:
        return np.empty((0, 3))
    axis = from_lab(np.outer(np.linspace(0, 1, count + 2)[1:-1], [100, 0, 0]), known.guide, bpc=True)
    # Unit vectors at right angles to the gray axis, each turned by the golden angle from the last.
    angles = _GOLDEN_ANGLE * np.arange(count)[:, None] + 2 * np.pi * np.arange(3) / 3
    hues = sqrt(2 / 3) * np.cos(angles)
    return (axis + RECIPES[known.kind].rgb_error * hues).clip(0, 1)


def _distinct_codes(rgb: Array) -> Codes:
    """Rounded to 8 bits. A patch that falls on an earlier one is moved off it, by ever larger random steps."""
    codes, random = np.rint(255 * rgb).astype(np.int64), np.random.default_rng(0)
    taken = set()
    for code in codes:
        step = 0
        while tuple(code) in taken:
            step += 1
            code[:] = (code + random.integers(-step, step + 1, 3)).clip(0, 255)
        taken.add(tuple(code))
    return codes
