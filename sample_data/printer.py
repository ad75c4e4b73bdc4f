"""A simulated RGB inkjet printer and instrument: a driver, dot gain, ink mixing and reading noise."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import lab_to_xyz, xyz_to_lab

# Invented media-relative Lab of the solid overprints, with yellow varying fastest and cyan slowest.
_OVERPRINTS = np.array(
    [
        [100, 0, 0],  # paper
        [92, -3, 98],  # yellow
        [51, 78, -9],  # magenta
        [49, 71, 56],  # red
        [57, -38, -54],  # cyan
        [49, -70, 31],  # green
        [23, 25, -58],  # blue
        [17, 4, 3],  # all three
    ],
    dtype=float,
)
_INKS_PRESENT = np.array(list(product([False, True], repeat=3)))
_YULE_NIELSEN = 2.5  # light spreads in the paper, so a root of XYZ mixes by area


@dataclass(frozen=True)
class SimulatedPrinter:
    paper: tuple[float, float, float] = (95.2, 0.6, -2.8)  # Lab
    black: tuple[float, float, float] = (5.5, 0.4, -1.1)  # Lab of solid black ink
    dot_gain: tuple[float, float, float, float] = (0.13, 0.09, 0.11, 0.07)  # added to 50% of C, M, Y and K
    noise: float = 0.15  # standard deviation of a reading, in each of L*, a* and b*

    def lab(self, rgb: Array) -> Array:
        """The true, absolute Lab that (..., 3) RGB prints as."""
        inks = _separate(rgb)
        areas = inks + 4 * np.array(self.dot_gain) * inks * (1 - inks)
        colours, black = areas[..., None, :3], areas[..., 3:]
        shares = np.where(_INKS_PRESENT, colours, 1 - colours).prod(axis=-1)  # Demichel's equations
        overprints = lab_to_xyz(_OVERPRINTS, lab_to_xyz(np.array(self.paper))) ** (1 / _YULE_NIELSEN)
        black_ink = lab_to_xyz(np.array(self.black)) ** (1 / _YULE_NIELSEN)
        return xyz_to_lab(((1 - black) * (shares @ overprints) + black * black_ink) ** _YULE_NIELSEN)

    def measure(self, rgb: Array, seed: int = 0) -> Array:
        """What an instrument reads from the print."""
        return self.lab(rgb) + np.random.default_rng(seed).normal(0, self.noise, rgb.shape)


def _separate(rgb: Array) -> Array:
    """The driver's CMYK. Black replaces what the three inks share, and that minimum creases the gray axis."""
    cmy = (1 - rgb) ** 1.35
    shared = cmy.min(axis=-1, keepdims=True)
    return np.concatenate([cmy - 0.45 * shared**1.5, shared**2], axis=-1)
