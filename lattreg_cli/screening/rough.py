"""A smooth course through a whole chart. It errs by a few ΔE, but even a block of wrong readings cannot bend it."""

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.regression.robust import least_squares, monomials, robust_fit
from lattreg_cli.screening.typical import TYPICAL_SPREAD, typical_lab

FEW_PATCHES = 100  # below this, patches lie too far apart to vouch for their neighbours
_ENOUGH_FOR_A_CUBIC = 150
_REWEIGHTINGS = 8


def rough_terms(rgb: Array) -> Array:
    """A polynomial in RGB with a crease along the gray axis. For a few patches, the typical printer and a plane."""
    if len(rgb) < FEW_PATCHES:
        return np.column_stack([monomials(rgb, 1), typical_lab(rgb) / 100])
    degree = 3 if len(rgb) >= _ENOUGH_FOR_A_CUBIC else 2
    return np.column_stack([monomials(rgb, degree), np.ptp(rgb, axis=1)[:, None] * monomials(rgb, degree - 2)])


def rough_fit(rgb: Array, lab: Array) -> Array:
    """The Lab of each patch on that course."""
    terms = rough_terms(rgb)
    if len(rgb) >= FEW_PATCHES:
        return terms @ robust_fit(rgb, terms, lab)
    # A scale learned from so few readings would shrink until the fit passed through a handful of them.
    fit = typical_lab(rgb)
    for _ in range(_REWEIGHTINGS):
        fit = terms @ least_squares(terms, lab, 1 / (1 + (delta_e76(lab, fit) / (2 * TYPICAL_SPREAD)) ** 2))
    return fit
