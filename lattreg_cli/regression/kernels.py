"""Stationary kernels of the squared distance s = r², each with its derivative in s (Rasmussen & Williams, 4.2)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lattreg_cli.arrays import Array


class Kernel(NamedTuple):
    value: Callable[[Array], Array]  # may overwrite its argument: prediction spends most of its time here
    slope: Callable[[Array], Array]


def squared_distances(first: Array, second: Array) -> Array:
    """|a - b|² for every pair, as one matrix product."""
    left = np.column_stack([first, np.einsum("ij,ij->i", first, first), np.ones(len(first), first.dtype)])
    right = np.column_stack([-2 * second, np.ones(len(second), second.dtype), np.einsum("ij,ij->i", second, second)])
    squares = left @ right.T
    return np.abs(squares, out=squares)  # rounding can leave a zero just negative


def _decaying(*coefficients: float) -> Callable[[Array], Array]:
    """The function p(r)·exp(-r), with p's coefficients from the highest power down."""

    def function(squares: Array) -> Array:
        r = np.sqrt(squares, out=squares)
        polynomial = coefficients[0] * r
        for coefficient in coefficients[1:-1]:
            polynomial += coefficient
            polynomial *= r
        polynomial += coefficients[-1]
        polynomial *= np.exp(np.negative(r, out=r), out=r)
        return polynomial

    return function


# The Matérn kernels' usual factor √(2ν) is left to the scale of the inputs.
MATERN_3_2 = Kernel(_decaying(1, 1), _decaying(0, -1 / 2))
MATERN_5_2 = Kernel(_decaying(1 / 3, 1, 1), _decaying(-1 / 6, -1 / 6))
MATERN_7_2 = Kernel(_decaying(1 / 15, 2 / 5, 1, 1), _decaying(-1 / 30, -1 / 10, -1 / 10))
SQUARED_EXPONENTIAL = Kernel(lambda s: np.exp(-0.5 * s), lambda s: -0.5 * np.exp(-0.5 * s))
