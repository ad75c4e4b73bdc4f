"""Whether a chart holds enough to profile a printer from."""

from itertools import product
from typing import NamedTuple

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.model import tuning

MIN_COLOURS = 50  # a 4×4×4 grid passes
MIN_COLOURS_WITH_BASE = 18  # a strip of 20 passes, even if it repeats its white and its black


class _Reach(NamedTuple):
    """How far colours may be from their nearest patch, in sides of the RGB cube."""

    far: float
    far_share: float  # the most colours that may be further than `far`
    widest: float


_ALONE = _Reach(0.3, 0.04, 0.45)  # a 4×4×4 grid leaves no colour further than 0.29 from a patch
_WITH_BASE = _Reach(0.45, 0.35, 0.9)  # 20 random patches pass, and so does a chart that dwells on grays
_CORNERS = ("black", "blue", "green", "cyan", "red", "magenta", "yellow", "white")
_REMEDY = "print and measure a chart that spans the whole RGB cube, such as the one from `lattreg chart`"


def check_coverage(patches: Patches, needs_white: bool = True, has_base: bool = False) -> None:
    """Raise InputError, saying what to print instead, unless the patches can make a sound profile."""
    files = ", ".join(patches.files) or None
    remedy = "measure the patches that have no reading yet" if patches.unread_notes else _REMEDY
    colours = distinct_rgb(patches.rgb)[0]
    has_white = patches.is_white.any()
    if len(colours) > 2 and np.ptp(colours, axis=1).max() < 0.05:
        raise InputError(f"has gray patches only, and a profile needs colours; {remedy}", files)
    if len(colours) < (MIN_COLOURS_WITH_BASE if has_base else MIN_COLOURS):
        least = f"{MIN_COLOURS} is the least, or 20 with --base, and 400 or more is usual"
        least = "20 is the least with a base profile" if has_base else least
        raise InputError(f"has too few patches: {len(colours)} different RGB values, where {least}; {remedy}", files)
    if where := _uncovered(colours, _WITH_BASE if has_base and len(patches) <= tuning.SMALL_CHART else _ALONE):
        white = "" if has_white else ", and it has no paper white"
        raise InputError(f"misses much of the RGB cube: it has no patch near {where}{white}; {remedy}", files)
    if needs_white and not has_white:
        problem = "has no paper white (RGB 255, 255, 255), which every colour in a profile is relative to"
        raise InputError(f"{problem}; measure the bare paper and add it as that patch, or {remedy}", files)
    if np.ptp(patches.lab[:, 0]) < 15:
        problem = f"every reading has nearly the same lightness (L* {np.median(patches.lab[:, 0]):.0f})"
        raise InputError(f"{problem}; check the instrument and the file's columns, and measure the chart again", files)


def spans_cube(patches: Patches) -> bool:
    """Whether the patches pass `check_coverage`, with or without a white."""
    try:
        check_coverage(patches, needs_white=False)
    except InputError:
        return False
    return True


def _uncovered(colours: Array, reach: _Reach) -> str:
    """The names of the corners that have no patch near, or the RGB of the widest gap. Empty if the cube is covered."""
    probes = np.array(list(product(np.linspace(0, 1, 9), repeat=3)))
    gaps = _gaps(probes, colours)
    if (gaps > reach.far).mean() <= reach.far_share and gaps.max() <= reach.widest:
        return ""
    corners = np.array(list(product((0.0, 1.0), repeat=3)))
    bare = [name for name, gap in zip(_CORNERS, _gaps(corners, colours), strict=True) if gap > reach.far]
    return ", ".join(bare) or "RGB " + ", ".join(f"{value:.0f}" for value in probes[gaps.argmax()] * 255)


def _gaps(points: Array, colours: Array) -> Array:
    """Each point's distance from the nearest patch."""
    from scipy.spatial import KDTree

    return KDTree(colours).query(points)[0]
