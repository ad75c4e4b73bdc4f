"""Roughly what any RGB printer prints, for when the readings are too few or too disordered to speak for themselves."""

from itertools import product

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import to_absolute

TYPICAL_SPREAD = 9.0  # ΔE a channel, by which real printers differ from the typical one

_CORNERS = np.array(list(product([False, True], repeat=3)))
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


def typical_lab(rgb: Array) -> Array:
    """Absolute Lab for (n, 3) RGB, interpolated between the corners of the cube."""
    shares = np.where(_CORNERS, rgb[:, None], 1 - rgb[:, None]).prod(axis=2)
    return to_absolute(shares @ _CORNER_COLOURS, _PAPER)
