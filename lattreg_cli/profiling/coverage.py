"""Whether a chart holds enough to profile a printer from."""

from itertools import product

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import Patches

MIN_COLOURS = 50  # a 4×4×4 grid passes
# Distances in the unit RGB cube. A 4×4×4 grid leaves no colour further than 0.29 from a patch.
FAR = 0.3
MAX_FAR_SHARE = 0.04
MAX_GAP = 0.45
_CORNERS = ("black", "blue", "green", "cyan", "red", "magenta", "yellow", "white")
_REMEDY = "print and measure a chart that spans the whole RGB cube, such as the one from `lattreg chart`"


def check_coverage(patches: Patches, needs_white: bool = True) -> None:
    """Raise InputError, saying what to print instead, unless the patches can make a sound profile."""
    files = ", ".join(patches.files) or None
    colours = np.unique(patches.rgb.round(4), axis=0)
    if len(colours) > 2 and np.ptp(colours, axis=1).max() < 0.05:
        raise InputError(f"has gray patches only, and a profile needs colours; {_REMEDY}", files)
    if len(colours) < MIN_COLOURS:
        problem = f"has too few patches: {len(colours)} different RGB values, where {MIN_COLOURS} is the least"
        raise InputError(f"{problem} and 400 or more is usual; {_REMEDY}", files)

    probes = np.array(list(product(np.linspace(0, 1, 9), repeat=3)))
    corners = np.array(list(product((0.0, 1.0), repeat=3)))
    gaps = _gaps(probes, colours)
    has_white = patches.is_white.any()
    if (gaps > FAR).mean() > MAX_FAR_SHARE or gaps.max() > MAX_GAP:
        bare = [name for name, gap in zip(_CORNERS, _gaps(corners, colours), strict=True) if gap > FAR]
        where = ", ".join(bare) or "RGB " + ", ".join(f"{value:.0f}" for value in probes[gaps.argmax()] * 255)
        white = "" if has_white else ", and it has no paper white"
        raise InputError(f"misses much of the RGB cube: it has no patch near {where}{white}; {_REMEDY}", files)
    if needs_white and not has_white:
        problem = "has no paper white (RGB 255, 255, 255), which every colour in a profile is relative to"
        raise InputError(f"{problem}; measure the bare paper and add it as that patch, or {_REMEDY}", files)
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


def _gaps(points: Array, colours: Array) -> Array:
    """Each point's distance from the nearest patch."""
    from scipy.spatial import KDTree

    return KDTree(colours).query(points)[0]
