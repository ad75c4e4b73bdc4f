"""Whether readings are of a gray wedge, and whether that wedge is enough for a profile."""

from dataclasses import replace

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.cube import SAME_RGB
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import Patches
from lattreg_cli.measurements.patches import WHITE_FLOOR

_FEWEST_STEPS = 5
_WIDEST_GAP = 0.34  # between steps, as a share of the way from paper to black
_LEAST_RANGE = 10  # L* from the darkest reading to the lightest
_MOST_MISTYPED = 2  # patches whose R, G and B differ; with more, it is a colour chart
_REMEDY = "print and measure a whole wedge, such as the one from `lattreg chart --wedge`"


def levels_of(patches: Patches) -> Array:
    """Each patch's gray level. Readings of one step get exactly the same value."""
    return patches.rgb.mean(axis=1).round(5)


def as_step(level: float) -> str:
    """A level in both of the ways that users count it."""
    return f"{100 * (1 - level):.0f}% (RGB {255 * level:.0f})"


def is_wedge(patches: Patches) -> bool:
    coloured = _is_coloured(patches).sum()
    return bool(coloured <= _MOST_MISTYPED and len(patches) - coloured >= max(2, 4 * coloured))


def check_all_gray(patches: Patches) -> None:
    for index in np.flatnonzero(_is_coloured(patches))[:1]:
        origin, rgb = patches.origin(index), ", ".join(f"{value:.0f}" for value in 255 * patches.rgb[index])
        problem = f"{patches.label(index)} has RGB {rgb}, but a black-and-white mode takes only gray"
        raise InputError(f"{problem}; give the readings of a gray wedge, or correct the row", origin.file, origin.line)


def _is_coloured(patches: Patches) -> Mask:
    return np.ptp(patches.rgb, axis=1) > SAME_RGB


def with_paper_at_the_top(patches: Patches) -> Patches:
    """The wedge with its lightest end at RGB 255. One that was printed through a negative has it at 0."""
    levels, lightness = levels_of(patches), patches.lab[:, 0]
    if not (np.ptp(levels) and np.ptp(lightness)) or np.corrcoef(levels, lightness)[0, 1] > -0.5:
        return patches
    note = (
        "RGB 0 printed lightest, as it does through a negative. The steps are taken as those of the positive, so "
        "invert each picture after converting it."
    )
    return replace(patches, rgb=1 - patches.rgb, notes=(*patches.notes, note))


def missing_end(steps: Array) -> str | None:
    """Which end these sorted levels lack, in words. None if they have both."""
    if steps[-1] < WHITE_FLOOR:
        return f"has no step of bare paper, as its lightest is {as_step(steps[-1])}"
    if steps[0] > 1 - WHITE_FLOOR:
        return f"has no step of full black, as its darkest is {as_step(steps[0])}"
    return None


def shortcoming(patches: Patches) -> str | None:
    """Why the wedge is not enough to fit a curve to, and the remedy. None if it is enough."""
    steps = np.unique(levels_of(patches))
    gaps = np.diff(steps)
    if len(steps) < _FEWEST_STEPS:
        return (
            f"has only {len(steps)} gray steps, where {_FEWEST_STEPS} is the least and 21 or more is usual; {_REMEDY}"
        )
    if end := missing_end(steps):
        return f"{end}; add that step's reading, or {_REMEDY}"
    if gaps.max() > _WIDEST_GAP:
        darker, lighter = steps[gaps.argmax() :][:2]
        return f"has no step between {as_step(lighter)} and {as_step(darker)}; {_REMEDY}"
    if np.ptp(patches.lab[:, 0]) < _LEAST_RANGE:
        problem = f"every reading has nearly the same lightness (L* {np.median(patches.lab[:, 0]):.0f})"
        return f"{problem}; check the instrument and the file's columns, and measure the wedge again"
    return None
