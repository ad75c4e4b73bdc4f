"""A fair test: it leaves out the patches that a profile was built from, and no profile is its own judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli.arrays import Array, Indices, Mask
from lattreg_cli.colour import delta_e76
from lattreg_cli.cube import SAME_RGB, distinct_rgb
from lattreg_cli.measurements import Patches
from lattreg_cli.measurements.patches import SAME_CHART
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.profiling.coverage import MIN_COLOURS_WITH_BASE, spans_cube
from lattreg_cli.quality.evaluation import StandIn

SAME_READING = 0.05  # ΔE76; covers rounding to two decimals, and two programs' sums over one spectrum
USUAL_OVERLAP = 0.1  # any two charts share their corners and some grays
_CHANCE_MATCHES = 1 / 3  # a steady instrument gives the same reading again for up to this share of a chart
FEWEST_NEW = 20  # patches that make a test of their own
_LEAST_RGB_SPREAD = 0.08  # standard deviation of the RGB values along their thinnest direction; the full cube has 0.29
_MOST_UNEXPLAINED = 0.4  # held-out error, as a share of the colours' spread
_LEAST_COLOUR_SPREAD = 1.0  # median ΔE76 of the readings from their mean


@dataclass(frozen=True)
class Overlap:
    kind: Literal["test", "repeat", "training"]  # new colours; the same chart read again; the same readings
    usable: Indices  # the patches to score


def nearest_rgb(rgb: Array, among: Array) -> tuple[Indices, Mask]:
    """For each RGB, the nearest of `among`, and whether it is the same one."""
    gap, index = scipy.spatial.KDTree(among).query(rgb, p=np.inf)
    return index, gap <= SAME_RGB


def find_overlap(test: Patches, trainings: Sequence[Patches]) -> Overlap:
    """A patch is a copy if a profile was built from that very reading. Others may share only its RGB."""
    has_known_rgb, is_copy = np.zeros((2, len(test)), dtype=bool)
    for training in trainings:
        has_known_rgb |= nearest_rgb(test.rgb, training.rgb)[1]
        is_copy |= scipy.spatial.KDTree(_in_tolerances(training)).query(_in_tolerances(test), p=np.inf)[0] <= 1
    if is_copy.sum() < _CHANCE_MATCHES * has_known_rgb.sum():
        is_copy[:] = False
    if has_known_rgb.mean() <= USUAL_OVERLAP:
        return Overlap("test", np.flatnonzero(~is_copy))
    new = np.flatnonzero(~has_known_rgb)
    if len(new) >= max(FEWEST_NEW, USUAL_OVERLAP * len(test)):  # more than the misreads that a build leaves out
        return Overlap("test", new)
    if is_copy.mean() > 0.5:
        return Overlap("training", np.arange(len(test)))
    return Overlap("repeat" if has_known_rgb.mean() > 0.5 else "test", np.flatnonzero(~is_copy))


def _in_tolerances(patches: Patches) -> Array:
    """(n, 6): RGB and Lab in units within which two values are the same."""
    return np.hstack([patches.rgb / SAME_RGB, patches.lab / SAME_READING])


def is_varied(patches: Patches) -> bool:
    """Whether there are enough colours, of enough hues, for the readings to predict one another."""
    colours = distinct_rgb(patches.rgb)[0]
    return len(colours) >= MIN_COLOURS_WITH_BASE and has_all_hues(colours)


def has_all_hues(rgb: Array) -> bool:
    """Whether the values fill a volume of the cube, and not just a line or a plane."""
    return bool(np.linalg.eigvalsh(np.cov(rgb.T))[0] >= _LEAST_RGB_SPREAD**2)


def has_repeated_chart(patches: Patches) -> bool:
    """Whether some file lists the same patches as an earlier one. The pages of one print do not."""
    file_of_patch = np.array([origin.file for origin in patches.origins])
    is_earlier = np.zeros(len(patches), dtype=bool)
    for file in patches.files:
        is_own = file_of_patch == file
        colours = distinct_rgb(patches.rgb[is_own])[0]
        if is_earlier.any() and len(colours) >= FEWEST_NEW / 2:  # a smaller file may hold a few patches read again
            is_repeat = nearest_rgb(colours, patches.rgb[is_earlier])[1]
            if is_repeat.mean() >= SAME_CHART:
                return True
        is_earlier |= is_own
    return False


def fit_stand_in(patches: Patches) -> StandIn:
    if not is_varied(patches):
        return StandIn(None)
    model = fit_printer_model(patches.rgb, patches.lab)
    spread = np.median(delta_e76(patches.lab, patches.lab.mean(axis=0)))
    unexplained = np.median(delta_e76(model.held_out, patches.lab))
    # Readings that make no sense give a flat model, on which every profile would seem to print well.
    if spread < _LEAST_COLOUR_SPREAD or unexplained > _MOST_UNEXPLAINED * spread:
        return StandIn(None)
    return StandIn(model.predict, spans_cube(patches))
