"""One-dimensional lattice regression of Lab on the gray level, with the smoothing chosen from the readings.

The node values b minimise |y - W b|² + α |D b|², where W interpolates the lattice and D takes second differences. Each
of L*, a* and b* gets the α of greatest restricted likelihood (Wahba's generalised maximum likelihood), which is
steadier on a few readings than cross-validation is.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from lattreg_cli.arrays import Array
from lattreg_cli.measurements.patches import WHITE_FLOOR
from lattreg_cli.model import tuning
from lattreg_cli.monochrome.curve import LEVELS
from lattreg_cli.regression.lattice import Lattice

_LATTICE = Lattice((LEVELS,))
_BENDS = np.diff(np.eye(len(LEVELS)), 2, axis=0)
_ALPHAS = np.logspace(0, 9, 73)  # from passing through every reading to a straight line
_FREE_TERMS = 2  # a straight line has no second differences
_PAPER_WEIGHT = 10  # bare paper is free of the noise of printing, and every tone is relative to it
_STIFFNESS = 1e7
_MOST_ROUNDS = 60
_LEAST_RISE = 0.005  # L* from one 8-bit level to the next, so that each lightness has one level


@dataclass(frozen=True)
class SmoothFit:
    """A fit whose L* may still reverse."""

    levels: Array  # (n,) of the readings
    readings: Array  # (n, 3) Lab
    nodes: Array  # (256, 3) Lab
    alphas: Array  # (3,)
    noise: Array  # (3,): the standard deviation of one reading
    node_variance: Array  # (256, 3): of the fitted value, as a multiple of the noise's variance
    leverage: Array  # (n, 3): how far the fit at a reading follows that reading, from 0 to 1

    def at(self, levels: Array) -> Array:
        return _LATTICE.interpolate(self.nodes, levels[:, None])

    def variance_at(self, levels: Array) -> Array:
        return _LATTICE.interpolate(self.node_variance, levels[:, None])

    def without_each_reading(self) -> Array:
        """(n, 3): what the fit would give for each reading if that reading were left out."""
        return self.readings - (self.readings - self.at(self.levels)) / (1 - self.leverage)

    def without_each_step(self) -> Array:
        """The same, with all the readings of a step left out together.

        The two ends keep their fitted values, since every wedge has them and so no profile extrapolates.
        """
        _, step, repeats = np.unique(self.levels, return_inverse=True, return_counts=True)
        means = np.column_stack([np.bincount(step, channel) / repeats for channel in self.readings.T])[step]
        leverage = self.leverage * repeats[step, None]
        leverage[(step == 0) | (step == step.max())] = 0
        return means - (means - self.at(self.levels)) / (1 - leverage)


def fit_smooth(levels: Array, readings: Array) -> SmoothFit:
    weights = _LATTICE.weights(levels[:, None])
    gram = (weights.T @ weights).toarray()
    # In this basis both terms are diagonal, the readings' with `seen` and the penalty's with 1 - `seen`.
    seen, basis = linalg.eigh(gram, gram + _BENDS.T @ _BENDS)
    seen = seen.clip(0, 1)
    offset = readings.mean(axis=0)
    projected = basis.T @ (weights.T @ (readings - offset))

    diagonals = seen + _ALPHAS[:, None] * (1 - seen)
    misfits = ((readings - offset) ** 2).sum(axis=0) - (1 / diagonals) @ projected**2
    freedom = len(levels) - _FREE_TERMS
    variances = np.maximum(misfits / freedom, tuning.NOISE_FLOOR**2)
    complexity = np.log(diagonals).sum(axis=1) - (len(LEVELS) - _FREE_TERMS) * np.log(_ALPHAS)
    deviances = freedom * np.log(variances) + misfits / variances + complexity[:, None]
    best = deviances.argmin(axis=0)

    shrinkage = 1 / diagonals[best].T
    return SmoothFit(
        levels,
        readings,
        nodes=offset + basis @ (shrinkage * projected),
        alphas=_ALPHAS[best],
        noise=np.sqrt(variances[best, range(3)]),
        node_variance=basis**2 @ shrinkage,
        leverage=(weights @ basis) ** 2 @ shrinkage,
    )


def fit_rising(fit: SmoothFit, darkest: float) -> Array:
    """(256, 3) Lab with the same smoothing, whose L* rises all the way from the level `darkest`. It is flat below."""
    used = LEVELS[LEVELS >= darkest]
    interpolation = Lattice((used,)).weights(fit.levels[:, None])
    weighted = interpolation.T * np.where(fit.levels >= WHITE_FLOOR, _PAPER_WEIGHT, 1)
    gram, right = (weighted @ interpolation).toarray(), weighted @ fit.readings
    bends = np.diff(np.eye(len(used)), 2, axis=0)
    roughness = bends.T @ bends

    lightness, a, b = (gram + alpha * roughness for alpha in fit.alphas)
    channels = [_solve_rising(lightness, right[:, 0]), np.linalg.solve(a, right[:, 1]), np.linalg.solve(b, right[:, 2])]
    return np.column_stack([np.interp(LEVELS, used, nodes) for nodes in channels])


def _solve_rising(matrix: Array, right: Array) -> Array:
    """Solve the normal equations for nodes that each rise by at least _LEAST_RISE.

    A step that falls short gets a stiff penalty, and the fit is repeated until that set of steps settles.
    """
    steps = np.diff(np.eye(len(right)), axis=0)
    is_held = np.zeros(len(steps), bool)
    for _ in range(_MOST_ROUNDS):
        held = steps[is_held]
        pull = _STIFFNESS * _LEAST_RISE * held.sum(axis=0)
        nodes = np.linalg.solve(matrix + _STIFFNESS * held.T @ held, right + pull)
        falls_short = np.diff(nodes) < _LEAST_RISE
        if (falls_short == is_held).all():
            break
        is_held = falls_short
    least = _LEAST_RISE * np.arange(len(nodes))
    return np.maximum.accumulate(nodes - least) + least  # makes up what the penalty leaves
