"""Keeping the patches that a profile was built from out of its test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from lattreg_cli.arrays import Array
from lattreg_cli.measurements import Patches

SAME_RGB = 0.6 / 255  # covers rounding to 8 bits
SAME_READING = 0.05  # ΔE76; covers rounding to two decimals, and two programs' sums over one spectrum
USUAL_OVERLAP = 0.1  # any two charts share their corners and some grays
FEWEST_NEW = 20


@dataclass(frozen=True)
class Overlap:
    kind: Literal["test", "repeat", "training"]  # new colours; the same chart read again; the same readings
    usable: NDArray[np.intp]  # the patches to score


def nearest_rgb(rgb: Array, among: Array) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """For each RGB, the nearest of `among`, and whether it is the same one."""
    gap, index = KDTree(among).query(rgb, p=np.inf)
    return index, gap <= SAME_RGB


def find_overlap(test: Patches, trainings: Sequence[Patches]) -> Overlap:
    seen, copied = np.zeros((2, len(test)), dtype=bool)
    for training in trainings:
        seen |= nearest_rgb(test.rgb, training.rgb)[1]
        copied |= KDTree(_in_tolerances(training)).query(_in_tolerances(test), p=np.inf)[0] <= 1
    if seen.mean() <= USUAL_OVERLAP:
        return Overlap("test", np.flatnonzero(~copied))
    new = np.flatnonzero(~seen)
    if len(new) >= max(FEWEST_NEW, USUAL_OVERLAP * len(test)):  # more than the misreads that a build leaves out
        return Overlap("test", new)
    if copied.mean() > 0.5:
        return Overlap("training", np.arange(len(test)))
    return Overlap("repeat" if seen.mean() > 0.5 else "test", np.flatnonzero(~copied))


def _in_tolerances(patches: Patches) -> Array:
    return np.hstack([patches.rgb / SAME_RGB, patches.lab / SAME_READING])
