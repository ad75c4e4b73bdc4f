"""Solves a lattice's sparse, positive definite normal equations, in time and memory linear in the node count.

Conjugate gradients, preconditioned by one geometric multigrid V-cycle (Briggs, Henson & McCormick, chapters 3 and 5).
A system small enough to be its own coarsest level is solved directly.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import linalg, sparse

from lattreg_cli.arrays import Array
from lattreg_cli.regression.lattice import Lattice

DIRECT_NODES = 800
MAX_ITERATIONS = 2000


class ConvergenceError(ArithmeticError):
    pass


@dataclass(frozen=True)
class _Level:
    matrix: sparse.csr_array
    step: Array  # ℓ1-Jacobi: anything under 2, over each row's absolute sum, converges
    refine: sparse.csr_array
    coarsen: sparse.csr_array


class Multigrid:
    """An approximate inverse of `matrix`, whose unknowns are the nodes of a lattice of this shape."""

    def __init__(self, matrix: sparse.csr_array, shape: tuple[int, ...]) -> None:
        self.levels: list[_Level] = []
        while matrix.shape[0] > DIRECT_NODES and max(shape) > 2:
            coarse = tuple(count // 2 + 1 for count in shape)
            refine = _refinement(coarse, shape).astype(matrix.dtype)
            coarsen = refine.T.tocsr()
            self.levels.append(_Level(matrix, 1.7 / abs(matrix).sum(axis=1)[:, None], refine, coarsen))
            matrix, shape = coarsen @ matrix @ refine, coarse
        dense = matrix.toarray().astype(float)
        dense[np.diag_indices_from(dense)] *= 1 + 1e-12  # the data may leave a trend undetermined
        self.coarsest = linalg.cho_factor(dense, overwrite_a=True, check_finite=False)

    def __call__(self, residual: Array, depth: int = 0) -> Array:
        if depth == len(self.levels):
            return linalg.cho_solve(self.coarsest, residual, check_finite=False).astype(residual.dtype)
        level = self.levels[depth]
        x = level.step * residual
        x += level.refine @ self(level.coarsen @ (residual - level.matrix @ x), depth + 1)
        x += level.step * (residual - level.matrix @ x)
        return x


def _refinement(coarse: tuple[int, ...], fine: tuple[int, ...]) -> sparse.csr_array:
    lines = [
        Lattice.unit(1, few).weights(Lattice.unit(1, many).nodes()) for few, many in zip(coarse, fine, strict=True)
    ]
    for line in lines:
        line.eliminate_zeros()
    return reduce(lambda left, right: sparse.kron(left, right, format="csr"), lines)


def solve(
    matrix: sparse.csr_array, right: Array, shape: tuple[int, ...], start: Array | None = None, tolerance: float = 1e-6
) -> Array:
    """X (m, p) with matrix @ X = right. Stops when the error's energy norm is about `tolerance` of the solution's."""
    precondition = Multigrid(matrix, shape)
    x = np.zeros_like(right) if start is None else start.copy()
    residual = right - matrix @ x
    direction = precondition(residual)
    energy, goal = _dot(residual, direction), tolerance**2 * _dot(right, precondition(right))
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
