"""Which RGB values to print, so that the printer model learns the most from them."""

from itertools import product
from math import sqrt

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.charts.chart import Chart, Codes, shuffled
from lattreg_cli.charts.placement import place
from lattreg_cli.model.uncertainty import Uncertainty

END_REPEATS = 3  # of white and of black, which set the whole profile's scale
NEAR_NEUTRAL_RADIUS = 0.07  # from the gray axis, where drivers change inks and the eye is keenest
_GOLDEN_ANGLE = np.pi * (3 - sqrt(5))


def profiling_chart(count: int) -> Chart:
    codes = choose_patches(count)
    return Chart(codes[shuffled(codes)], "Profiling chart")


def choose_patches(count: int) -> Codes:
    anchors = _anchors(count)
    return np.rint(255 * np.vstack([anchors, place(count - len(anchors), anchors, Uncertainty.before_readings())])).astype(np.int64)


def _anchors(count: int) -> Array:
    """The corners, more white and black, a gray ramp, and a spiral of near-neutrals round it."""
    corners = np.array(list(product([0.0, 1.0], repeat=3)))
    grays = np.linspace(corners[0], corners[-1], 2 + round(0.75 * sqrt(count)))[1:-1]
    turns = np.arange(round(0.6 * sqrt(count)))[:, None]
    hues = sqrt(2 / 3) * np.cos(_GOLDEN_ANGLE * turns + 2 * np.pi * np.arange(3) / 3)
    near_neutrals = np.linspace([0.08], [0.92], len(turns)) + NEAR_NEUTRAL_RADIUS * hues
    return np.vstack([corners, np.repeat(corners[[0, -1]], END_REPEATS - 1, axis=0), grays, near_neutrals])
