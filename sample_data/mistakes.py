"""Simulated mistakes in printing or measuring a chart. Each gives the true Lab of every patch on the faulty print.

A printer is a function from (n, 3) RGB to absolute Lab. A size is one number, or one for each patch, so that a mistake
can affect one strip or grow down the page.
"""

import numpy as np
from numpy.typing import ArrayLike

from lattreg_cli.arrays import Array, Printer
from lattreg_cli.colour import D50, lab_to_xyz, xyz_to_lab
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements.patches import Location, Origin, Patches
from lattreg_cli.transform.cms import convert
from lattreg_cli.transform.spaces import built_in

STRIP = 20  # patches


def managed_rgb(rgb: Array, profile: Profile, space: str = "sRGB", intent: str = "relative") -> Array:
    """What reaches the printer when colour management is left on."""
    return convert(rgb, built_in(space), profile, intent, bpc=intent == "relative").clip(0, 1)


def less_ink(printer: Printer, rgb: Array, ink: int, loss: ArrayLike) -> Array:
    """Cyan (0), magenta (1) or yellow (2) has lost this share of its strength."""
    return printer(1 - (1 - rgb) * (1 - _column(loss) * np.eye(3)[ink]))


def more_dot_gain(printer: Printer, rgb: Array, gain: ArrayLike, inks: ArrayLike = (1, 1, 1)) -> Array:
    """Half an ink covers so much more of the paper, as on a printer that warms up or drifts."""
    return printer((rgb - 4 * _column(gain) * np.asarray(inks) * rgb * (1 - rgb)).clip(0, 1))


def wet(printer: Printer, rgb: Array, size: ArrayLike) -> Array:
    """Darker and redder where there is ink, by about this ΔE on average."""
    return printer(rgb) + _column(size) * (1 - rgb.mean(axis=1, keepdims=True)) * [-1.4, 1.4, 0]


def lifted(printer: Printer, rgb: Array, gap: ArrayLike) -> Array:
    """The instrument loses this share of the reflected light, and lets in a little of the room's."""
    return xyz_to_lab(lab_to_xyz(printer(rgb)) * (1 - _column(gap)) + 0.03 * _column(gap) * D50)


def over_inked(printer: Printer, rgb: Array, limit: float) -> Array:
    """Past this share of full ink the paper takes no more, and the excess pools and lightens the surface."""
    ink = (1 - rgb).mean(axis=1, keepdims=True)
    excess = (ink - limit).clip(0)
    return printer((1 - (1 - rgb) / limit ** np.minimum(ink / limit, 1)).clip(0, 1)) + excess * [15, 0, 0]


def as_measured(
    rgb: Array, lab: Array, noise: float = 0.2, seed: int = 0, page: int | None = None, file: str = "chart.csv"
) -> Patches:
    """Readings with noise. With `page`, the patches have locations: so many to a page, in strips of 20."""
    ids = tuple(str(row + 1) for row in range(len(rgb)))
    places = [
        Location(row // page + 1, row % page // STRIP + 1, row % STRIP + 1) if page else None for row in range(len(rgb))
    ]
    origins = tuple(Origin(file, row + 1, id=ids[row], location=place) for row, place in enumerate(places))
    return Patches(rgb, lab + np.random.default_rng(seed).normal(0, noise, lab.shape), ids, origins)


def _column(size: ArrayLike) -> Array:
    return np.reshape(np.asarray(size, dtype=float), (-1, 1))
