"""How far a lattice's prints are from the colours wanted: the data term of the colorimetric fit."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lattreg_cli import tuning
from lattreg_cli.arrays import Array, Mask, channel_first
from lattreg_cli.model.device_table import DeviceTable
from lattreg_cli.profiling.gray_balance import GrayBalance
from lattreg_cli.transform.inversion import Metric

_UNIT = 100.0  # colours are taken in hundreds of ΔE, which puts them on the scale of the balanced values
_FROM_TRIANGLE = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])  # a symmetric matrix, from its upper triangle


@dataclass(frozen=True)
class Samples:
    interpolation: sparse.csr_array  # (n, m), from the lattice's nodes
    colors: Array  # (n, 3): what each sample should print as
    balanced: Array  # (n, 3): values that print about that
    weights: Array  # (n,)


class Misfit:
    """Half the weighted sum of the samples' squared colour errors, as a function of the lattice's node values."""

    def __init__(
        self, samples: Samples, colors: Array, gray: GrayBalance, tether: float, metric: Metric = lambda error: error
    ) -> None:
        """`colors` is the printer's table, in the same space as the samples' colours. `metric` must be symmetric.

        `tether` weighs the error in the values themselves, which settles them where the printer has a plateau.
        """
        self.table, self.metric, self.tether = DeviceTable(colors / _UNIT), metric, tether
        self.curves = channel_first(gray.curves)
        self.curve_steps = np.pad(np.diff(self.curves), ((0, 0), (0, 1)), "edge")
        self.interpolation = samples.interpolation.astype(np.float32)
        self.wanted, self.balanced = channel_first(samples.colors / _UNIT), channel_first(samples.balanced)
        self.weights = samples.weights.astype(np.float32)

    def __call__(self, values: Array) -> tuple[float, Array]:
        """The misfit of (3, m) node values, and its gradient."""
        given = self._interpolate(values)
        clipped = given.clip(0, 1)
        rgb, curve_slopes = self._through_curves(clipped)
        colors, slopes = self.table.at(rgb)
        error = colors - self.wanted
        pull = self.metric(self.metric(error))
        drift, excess = clipped - self.balanced, (given - clipped) * self._is_drawn_back(given)
        squares = (error * pull + self.tether * drift * drift + excess * excess).sum(axis=0)
        gradient = ((slopes * pull).sum(axis=1) * curve_slopes + self.tether * drift) * (given == clipped) + excess
        return float((self.weights * squares).sum(dtype=float)) / 2, self._to_nodes(gradient)

    def curvature(self, values: Array) -> Array:
        """Gauss-Newton's second derivatives, lumped into a (3, 3, m) block for each node.

        They are small along a plateau and in a clipped channel, so the descent can take long steps there.
        """
        given = self._interpolate(values)
        rgb, curve_slopes = self._through_curves(given.clip(0, 1))
        curve_slopes[(given < 0) | (given > 1)] *= tuning.CLIPPED_SLOPE
        slopes = self.metric(self.table.at(rgb)[1]) * curve_slopes[:, None]
        blocks = np.einsum("ckn,dkn->cdn", slopes, slopes)
        blocks[range(3), range(3)] += self.tether + self._is_drawn_back(given)
        return self._to_nodes(blocks[np.triu_indices(3)])[_FROM_TRIANGLE]

    def _is_drawn_back(self, given: Array) -> Mask:
        """A value that should be at its limit may pass it freely. Any other is drawn back, though it prints alike."""
        return ((given < 0) & (self.balanced > 1e-6)) | ((given > 1) & (self.balanced < 1 - 1e-6))

    def _interpolate(self, values: Array) -> Array:
        return np.array([self.interpolation @ channel for channel in values])

    def _to_nodes(self, rows: Array) -> Array:
        return np.array([row @ self.interpolation for row in self.weights * rows])

    def _through_curves(self, balanced: Array) -> tuple[Array, Array]:
        levels = self.curves.shape[1]
        position = balanced * (levels - 1)
        below = np.floor(position)
        entry = below.astype(np.intp) + levels * np.arange(3)[:, None]
        steps = self.curve_steps.take(entry)
        return self.curves.take(entry) + (position - below) * steps, steps * (levels - 1)
