"""Solves a lattice's sparse, positive definite normal equations, in time and memory linear in the node count.

It uses conjugate gradients, preconditioned by one multigrid cycle.
"""

import numpy as np
from scipy import sparse

from lattreg_cli.arrays import Array
from lattreg_cli.regression.multigrid import approximate_inverse

MAX_ITERATIONS = 2000


class ConvergenceError(ArithmeticError):
    pass


def solve(
    matrix: sparse.csr_array, right: Array, shape: tuple[int, ...], start: Array | None = None, tolerance: float = 1e-6
) -> Array:
    """X (m, p) with matrix @ X = right. Stops when the error's energy norm is about `tolerance` of the solution's."""
    precondition = approximate_inverse(matrix, shape)
    x = np.zeros_like(right) if start is None else start.copy()
    residual = right - matrix @ x
    direction = precondition(residual)
    energy = _dot(residual, direction)
    goal = tolerance**2 * _dot(right, precondition(right))
    for _ in range(MAX_ITERATIONS):
        if energy.sum() <= goal.sum():
            return x
        image = matrix @ direction
        length = _ratio(energy, _dot(direction, image))
        x += length * direction
        residual -= length * image
        smoothed = precondition(residual)
        previous, energy = energy, _dot(residual, smoothed)
        direction = smoothed + _ratio(energy, previous) * direction
    raise ConvergenceError(f"no convergence in {MAX_ITERATIONS} iterations; give the penalty more weight")


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->j", first, second)


def _ratio(top: Array, bottom: Array) -> Array:
    """Zero for a column that is already solved."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)
