"""What is known of a printer before any model is fitted: a typical printer, and a smooth curve through the readings."""

from bisect import bisect

import numpy as np

from lattreg_cli.arrays import Array, Printer
from lattreg_cli.colour import to_absolute
from lattreg_cli.regression.robust import monomials, robust_fit

# Media-relative Lab, rounded from inkjets, dye-subs and lasers.
_CORNER_COLOURS = np.array(
    [
        [12, 0, 0],  # black
        [24, 32, -62],  # blue
        [48, -70, 28],  # green
        [56, -38, -52],  # cyan
        [51, 74, 60],  # red
        [55, 75, -10],  # magenta
        [93, 0, 108],  # yellow
        [100, 0, 0],  # paper
    ],
    dtype=float,
)
_PAPER = np.array([95.0, 0.0, -2.0])
_PATCHES_FOR_DEGREE = (0, 70, 150)  # about five for each term of a polynomial of degree 1, 2 and 3


def typical_relative(rgb: Array) -> Array:
    """Media-relative Lab for (n, 3) RGB: the corners' colours interpolated, with the grays made neutral."""
    cast = _between_corners(rgb.mean(axis=1, keepdims=True) * np.ones(3)) * [0, 1, 1]
    return _between_corners(rgb) - (1 - np.ptp(rgb, axis=1, keepdims=True)) * cast


def typical_printer(rgb: Array) -> Array:
    """The same as absolute Lab."""
    return to_absolute(typical_relative(rgb), _PAPER)


def smooth_printer(rgb: Array, lab: Array, reference: Printer) -> Printer:
    """The reference, bent to the readings by a polynomial. It errs by a few ΔE, but wrong readings cannot move it."""
    degree = bisect(_PATCHES_FOR_DEGREE, len(rgb))

    def terms(rgb: Array) -> Array:
        if degree == 1:
            return monomials(rgb, 1)
        crease = np.ptp(rgb, axis=1, keepdims=True)  # along the gray axis
        return np.hstack([monomials(rgb, degree), crease * monomials(rgb, degree - 2)])

    coefficients = robust_fit(rgb, terms(rgb), lab - reference(rgb))
    return lambda rgb: reference(rgb) + terms(rgb) @ coefficients


def _between_corners(rgb: Array) -> Array:
    red, green, blue = np.stack([1 - rgb.T, rgb.T], axis=1)
    shares = red[:, None, None] * green[:, None] * blue
    return shares.reshape(8, -1).T @ _CORNER_COLOURS
