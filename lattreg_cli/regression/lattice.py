"""A rectilinear lattice, and the weights that interpolate it (Garcia & Gupta, section 2.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lattreg_cli.arrays import Array


@dataclass(frozen=True)
class Lattice:
    """Node positions along each of d axes. Nodes are numbered in C order, as in an ICC table."""

    axes: tuple[Array, ...]

    def __post_init__(self) -> None:
        if any(len(axis) < 2 or not (np.diff(axis) > 0).all() for axis in self.axes):
            raise ValueError("each axis needs at least two nodes, in rising order")

    @classmethod
    def regular(cls, low: Array, high: Array, nodes_per_axis: int) -> "Lattice":
        return cls(tuple(np.linspace(start, stop, nodes_per_axis) for start, stop in zip(low, high, strict=True)))

    @classmethod
    def unit(cls, dimensions: int, nodes_per_axis: int) -> "Lattice":
        return cls.regular(np.zeros(dimensions), np.ones(dimensions), nodes_per_axis)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis) for axis in self.axes)

    @property
    def size(self) -> int:
        return prod(self.shape)

    def nodes(self) -> Array:
        """(m, d) positions."""
        return _grid(self.axes)

    def cell_centres(self) -> Array:
        return _grid([(axis[1:] + axis[:-1]) / 2 for axis in self.axes])

    def weights(self, points: Array) -> sparse.csr_array:
        """The (n, m) d-linear matrix that takes node values to values at (n, d) points; the paper's W, transposed.

        A point outside the lattice takes the value at the nearest point of its boundary.
        """
        strides = np.cumprod((1, *self.shape[:0:-1]), dtype=np.int32)[::-1]
        origin = np.zeros(len(points), dtype=np.int32)
        fractions = np.empty((len(self.axes), len(points)))
        for k, axis in enumerate(self.axes):
            position = np.interp(points[:, k], axis, np.arange(len(axis)))
            cell = np.minimum(position.astype(np.int32), len(axis) - 2)
            origin += cell * strides[k]
            fractions[k] = position - cell
        weights, offsets = _corners(fractions, strides)
        row_starts = np.arange(0, weights.size + 1, len(weights), dtype=np.int32)
        return sparse.csr_array(
            (weights.T.ravel(), (offsets + origin).T.ravel(), row_starts), shape=(len(points), self.size)
        )

    def interpolate(self, values: Array, points: Array) -> Array:
        """(n, p) values at (n, d) points, from (m, p) values at the nodes."""
        return self.weights(points) @ values


def _grid(axes: Sequence[Array]) -> Array:
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def _corners(fractions: Array, strides: NDArray[np.int32]) -> tuple[Array, NDArray[np.int32]]:
    """Interpolation weights and index offsets of a cell's 2^d corners."""
    weights = np.ones((1, fractions.shape[1]))
    offsets = np.zeros((1, 1), dtype=np.int32)
    for fraction, stride in zip(fractions[::-1], strides[::-1], strict=True):
        upper = weights * fraction
        weights = np.vstack([weights - upper, upper])
        offsets = np.vstack([offsets, offsets + stride])
    return weights, offsets
