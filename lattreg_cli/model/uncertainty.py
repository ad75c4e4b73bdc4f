"""What is not yet known about a printer, which is what a chart's patches are placed to find out."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import linalg

from lattreg_cli.arrays import Array
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.model.base import Base
from lattreg_cli.model.covariance import PRIORS, Parameters, PrinterCovariance
from lattreg_cli.regression.kernels import squared_distances

_MOST_KNOWN = 2500  # patches; any more are left out, since the cost grows with their cube


class Uncertainty:
    """The covariance of the printer's true colours, in (ΔE76)² for one of L*, a* and b*, given readings of `known`."""

    def __init__(self, parameters: Parameters, base: Base | None, known: Array) -> None:
        self.parameters, self.base, self.known = parameters, base, known

    @classmethod
    def before_readings(cls, bases: Sequence[Base] = ()) -> "Uncertainty":
        """For a typical printer, or one that is typically like the bases."""
        return cls({name: prior.mean for name, prior in PRIORS.items()}, bases[0] if bases else None, np.empty((0, 3)))

    def noise(self, rgb: Array) -> Array:
        """The variance of one reading at each of (n, 3) RGB."""
        return PrinterCovariance(rgb).noise(self.parameters)

    def between(self, first: Array, second: Array) -> Array:
        """The (n, m) covariance between the colours of (n, 3) and of (m, 3) RGB."""
        return self._prior(first, second) - self._explained(first).T @ self._explained(second)

    def variance(self, rgb: Array) -> Array:
        pieces = np.array_split(rgb, 1 + len(rgb) // 200)
        return np.concatenate([self.between(piece, piece).diagonal() for piece in pieces]).clip(0)

    def _prior(self, first: Array, second: Array) -> Array:
        pairs = zip(*(PrinterCovariance(rgb).terms(self.parameters) for rgb in (first, second)), strict=True)
        return np.sum([a.amplitude**2 * a.kernel.value(squared_distances(a.features, b.features)) for a, b in pairs], 0)

    @cached_property
    def _readings(self) -> tuple[Array, Array]:
        rgb, patch = distinct_rgb(self.known)
        rows = np.random.default_rng(0).permutation(len(rgb))[:_MOST_KNOWN]
        rgb, counts = rgb[rows], np.bincount(patch)[rows]
        return rgb, linalg.cholesky(self._prior(rgb, rgb) + np.diag(self.noise(rgb) / counts), lower=True)

    def _explained(self, rgb: Array) -> Array:
        if not len(self.known):
            return np.empty((0, len(rgb)))
        known, factor = self._readings
        return linalg.solve_triangular(factor, self._prior(known, rgb), lower=True, check_finite=False)
