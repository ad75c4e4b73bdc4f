"""Colours tabulated over the RGB cube, read tetrahedrally: that follows the gray crease, and is how engines read A2B.

These are the fit's innermost loops, so arrays here are channel first, (3, n), which numpy runs several times faster.
"""

import numpy as np
from numpy.typing import DTypeLike

from lattreg_cli.arrays import Array, channel_first
from lattreg_cli.regression.lattice import Lattice

SIDE = 33
DEVICE_LATTICE = Lattice.unit(3, SIDE)
_STRIDES = (SIDE**2, SIDE, 1)


class DeviceTable:
    def __init__(self, colours: Array, dtype: DTypeLike = np.float32) -> None:
        """`colours` is (m, 3), at the nodes of DEVICE_LATTICE."""
        self.colours = channel_first(colours, dtype)
        self.steps = [np.roll(self.colours, -stride, axis=1) - self.colours for stride in _STRIDES]

    def at(self, rgb: Array) -> tuple[Array, Array]:
        """The (3, n) colours at (3, n) RGB inside the cube, and their (channel, colour, n) derivatives."""
        position = rgb * (SIDE - 1)
        cell = np.minimum(np.floor(position), SIDE - 2)
        r, g, b = position - cell
        origin = (cell[0] * _STRIDES[0] + cell[1] * _STRIDES[1] + cell[2]).astype(np.intp)
        # The tetrahedron's edges run along the channels, largest fraction first; this is where each edge starts.
        rg, rb, gb = r >= g, r >= b, g >= b
        starts = (SIDE * ~rg + ~rb, SIDE**2 * rg + ~gb, SIDE**2 * rb + SIDE * gb)
        edges = np.empty((3, *rgb.shape), self.colours.dtype)
        for edge, steps, start in zip(edges, self.steps, starts, strict=True):
            steps.take(origin + start, axis=1, out=edge, mode="clip")
        colours = self.colours.take(origin, axis=1) + r * edges[0] + g * edges[1] + b * edges[2]
        edges *= SIDE - 1
        return colours, edges
