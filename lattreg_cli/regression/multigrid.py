"""Approximate inverses of a lattice's equations: one multigrid V-cycle (Briggs, Henson & McCormick, chapters 3, 5)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from scipy import linalg, sparse

from lattreg_cli.arrays import Array, invert_symmetric
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression.penalties import thin_plate_bands

Linear = Callable[[Array], Array]

DIRECT_UNKNOWNS = 800  # a system this small is solved exactly
_RELAXATION = 1.7  # ℓ1-Jacobi converges for anything under 2
# Doubling the spacing halves a smooth function's thin-plate energy. Linear interpolation adds kinks, which cost more.
_COARSE_STIFFENING = 1.5


@dataclass(frozen=True)
class _Level:
    apply: Linear
    relax: Linear
    coarsen: Linear
    refine: Linear


class _Cycle:
    def __init__(self, levels: list[_Level], coarsest: Array) -> None:
        self.levels = levels
        self.coarsest = linalg.cho_factor(coarsest, overwrite_a=True, check_finite=False)

    def __call__(self, residual: Array, depth: int = 0) -> Array:
        if depth == len(self.levels):
            columns = residual.reshape(len(self.coarsest[0]), -1)
            solved = linalg.cho_solve(self.coarsest, columns, check_finite=False)
            return solved.astype(residual.dtype).reshape(residual.shape)
        level = self.levels[depth]
        x = level.relax(residual)
        x += level.refine(self(level.coarsen(residual - level.apply(x)), depth + 1))
        x += level.relax(residual - level.apply(x))
        return x


def approximate_inverse(matrix: sparse.csr_array, shape: tuple[int, ...]) -> Linear:
    """The inverse takes (m, p) values at the nodes of a lattice of this shape, and treats each column alone."""
    levels = []
    while matrix.shape[0] > DIRECT_UNKNOWNS and max(shape) > 2:
        lines = [_refinement(count) for count in shape]
        refine = reduce(partial(sparse.kron, format="csr"), lines).astype(matrix.dtype)
        coarsen = refine.T.tocsr()
        step = _RELAXATION / abs(matrix).sum(axis=1)[:, None]
        levels.append(_Level(matrix.dot, partial(np.multiply, step), coarsen.dot, refine.dot))
        matrix = coarsen @ matrix @ refine
        shape = tuple(line.shape[1] for line in lines)
    dense = matrix.toarray().astype(float)
    dense[np.diag_indices_from(dense)] *= 1 + 1e-12  # keeps it invertible where the data leave a trend undetermined
    return _Cycle(levels, dense)


class ThinPlate:
    """A thin-plate penalty on a cubic lattice with three values at each node, held as (3, m) in single precision."""

    def __init__(self, side: int, weight: float) -> None:
        """`weight` multiplies the sum of the squared second differences."""
        self.side = side
        self.matrix = (weight * thin_plate_bands((side,) * 3)).astype(np.float32)
        self.coarser: ThinPlate | None = None
        if 3 * side**3 > DIRECT_UNKNOWNS:
            self.line = _refinement(side).toarray().astype(np.float32)
            few = self.line.shape[1]
            self.coarser = ThinPlate(few, weight * _COARSE_STIFFENING * (few - 1) / (side - 1))
            self.row_sums = abs(self.matrix) @ np.ones(side**3, np.float32)

    def __call__(self, values: Array) -> Array:
        """The gradient of half the penalty."""
        return np.array([self.matrix @ channel for channel in values])

    def approximate_inverse(self, blocks: Array) -> Linear:
        """Invert the penalty plus (3, 3, m) positive definite blocks, each of which couples one node's three values."""
        levels, plate = [], self
        while plate.coarser:
            levels.append(plate._level(blocks))
            plate = plate.coarser
            blocks = levels[-1].coarsen(blocks)
        dense = np.kron(np.eye(3), plate.matrix.toarray()) + np.block([[*map(np.diag, row)] for row in blocks])
        dense[np.diag_indices_from(dense)] *= 1 + 1e-5  # keeps it positive definite after rounding to single precision
        return _Cycle(levels, dense)

    def _level(self, blocks: Array) -> _Level:
        step = invert_symmetric(blocks + np.eye(3, dtype=np.float32)[..., None] * (self.row_sums / _RELAXATION))
        return _Level(
            lambda x: self(x) + _by_node(blocks, x),
            partial(_by_node, step),
            partial(_along_each_axis, self.line.T),
            partial(_along_each_axis, self.line),
        )


def _by_node(blocks: Array, values: Array) -> Array:
    return np.einsum("cdn,dn->cn", blocks, values)


def _along_each_axis(line: Array, values: Array) -> Array:
    """Resample (..., m) values on a cubic lattice, by the same matrix along each of its axes."""
    new, old = line.shape
    planes = line @ (values.reshape(-1, old, old) @ line.T)
    return (line @ planes.reshape(-1, old, new * new)).reshape(*values.shape[:-1], -1)


def _refinement(count: int) -> sparse.csr_array:
    """The matrix that interpolates this many nodes in a line from about half as many."""
    line = Lattice.unit(1, count // 2 + 1).weights(Lattice.unit(1, count).nodes())
    line.eliminate_zeros()
    return line
