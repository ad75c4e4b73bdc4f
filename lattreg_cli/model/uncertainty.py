"""What is not yet known about a printer, which is what a chart's patches are placed to find out."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import linalg

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.colour import to_absolute
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.model import tuning
from lattreg_cli.model.base import Base
from lattreg_cli.model.covariance import Parameters, PrinterCovariance, typical_parameters
from lattreg_cli.model.departure import Departure
from lattreg_cli.model.estimate import patch_weights
from lattreg_cli.model.guide import Guide
from lattreg_cli.regression.components import NOISE

_MOST_KNOWN = 2500  # patches; any more are left out, since the cost grows with their cube
_PIECE = 200  # colours whose variance is worked out together


def typical_parameters_with_departure() -> Parameters:
    return typical_parameters() | {"departure": np.array(list(tuning.DEPARTURE_LOG_SIZES.values()))}


class Uncertainty:
    """The covariance of the printer's true colours, given readings of `known`, in (ΔE76)² for one of L*, a* and b*.

    With a base, the three are correlated. This is then their mean covariance, conditioned as if they were not.
    """

    def __init__(self, parameters: Parameters, base: Base | None, known: Array) -> None:
        self.parameters, self.base, self.known = parameters, base, known
        self._departure = base and Departure(Guide(to_absolute(base.table, base.paper)))

    @classmethod
    def before_readings(cls, bases: Sequence[Base] = ()) -> "Uncertainty":
        """For a typical printer, or for one that departs in a typical way from the mean of the bases."""
        parameters, mean = typical_parameters_with_departure(), None
        if bases:
            mean = Base(bases[0].name, np.mean([base.table for base in bases], axis=0), bases[0].paper)
        return cls(parameters, mean, np.empty((0, 3)))

    def noise(self, rgb: Array) -> Array:
        """The variance of one reading at each of (n, 3) RGB."""
        if not self._departure:
            return PrinterCovariance(rgb).noise(self.parameters)
        loading = self._departure.effects(self._departure.guide.at(rgb)).joined(self.parameters["departure"])[NOISE]
        return (loading**2).sum(axis=2).mean(axis=1)

    def between(self, first: Array, second: Array) -> Array:
        """The (n, m) covariance between the colours of (n, 3) and of (m, 3) RGB."""
        explained = self._explained(first)
        return self._prior(first, second) - explained.T @ (explained if second is first else self._explained(second))

    def variance(self, rgb: Array) -> Array:
        pieces = np.array_split(rgb, 1 + len(rgb) // _PIECE)
        return np.concatenate([self.between(piece, piece).diagonal() for piece in pieces]).clip(0)

    def held_out_variance(self) -> Array:
        """For each of `known`, the variance of its reading given those of all other RGB values."""
        _, factor, row_of = self._readings
        return 1 / (linalg.solve_triangular(factor, np.eye(len(factor)), lower=True) ** 2).sum(axis=0)[row_of]

    def _prior(self, first: Array, second: Array) -> Array:
        if self._departure:
            one, other = (self._departure.effects(self._departure.guide.at(rgb)) for rgb in (first, second))
            return one.mean_covariance(other, self.parameters["departure"])
        pairs = zip(*(PrinterCovariance(rgb).terms(self.parameters) for rgb in (first, second)), strict=True)
        return np.sum([mine.against(theirs) for mine, theirs in pairs], axis=0)

    @cached_property
    def _readings(self) -> tuple[Array, Array, Indices]:
        rgb, patch = distinct_rgb(self.known)
        rows = np.sort(np.random.default_rng(0).permutation(len(rgb))[:_MOST_KNOWN])
        rgb, weight = rgb[rows], patch_weights(rgb, patch)[rows]
        covariance = self._prior(rgb, rgb) + np.diag(self.noise(rgb) / weight + tuning.NOISE_FLOOR**2)
        return rgb, linalg.cholesky(covariance, lower=True), patch

    def _explained(self, rgb: Array) -> Array:
        if not len(self.known):
            return np.empty((0, len(rgb)))
        known, factor, _ = self._readings
        return linalg.solve_triangular(factor, self._prior(known, rgb), lower=True, check_finite=False)
