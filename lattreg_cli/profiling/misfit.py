"""How far a lattice's prints are from the colours wanted: the data term of the colorimetric fit."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lattreg_cli.arrays import Array, channel_first
from lattreg_cli.model.device_table import DeviceTable
from lattreg_cli.profiling.gray_balance import GrayBalance
from lattreg_cli.transform.inversion import Metric

_UNIT = 100.0  # colours are taken in hundreds of ΔE, which puts them on the scale of the balanced values


@dataclass(frozen=True)
class Samples:
    interpolation: sparse.csr_array  # (n, m), from the lattice's nodes
    colors: Array  # (n, 3): what each sample should print as
    balanced: Array  # (n, 3): values that print about that
    weights: Array  # (n,)


class Misfit:
    """Half the weighted sum of the samples' squared colour errors, as a function of the lattice's node values."""

    def __init__(
        self, samples: Samples, colors: Array, gray: GrayBalance, tether: float, metric: Metric | None = None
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
        # A value that should be at its limit may go past it freely. Any other is drawn back, though it prints alike.
        self.must_not_sink, self.must_not_rise = self.balanced > 1e-6, self.balanced < 1 - 1e-6

    def node_weights(self) -> Array:
        """How much of the samples' weight rests on each node."""
        return self.interpolation.T @ self.weights

    def __call__(self, values: Array) -> tuple[float, Array]:
        """The misfit of (m, 3) node values, and its gradient."""
        given = channel_first(self.interpolation @ values)
        clipped = given.clip(0, 1)
        rgb, curve_slopes = self._through_curves(clipped)
        colors, slopes = self.table.at(rgb)
        error = colors - self.wanted
        pull = self.metric(self.metric(error)) if self.metric else error
        drift, excess = clipped - self.balanced, given - clipped
        inside = excess == 0
        excess *= np.where(excess < 0, self.must_not_sink, self.must_not_rise)
        squares = (error * pull + self.tether * drift * drift + excess * excess).sum(axis=0)
        gradient = ((slopes * pull).sum(axis=1) * curve_slopes + self.tether * drift) * inside + excess
        return float((self.weights * squares).sum(dtype=float)) / 2, self.interpolation.T @ (self.weights * gradient).T

    def _through_curves(self, balanced: Array) -> tuple[Array, Array]:
        levels = self.curves.shape[1]
        position = balanced * (levels - 1)
        below = np.floor(position)
        entry = below.astype(np.intp) + levels * np.arange(3)[:, None]
        steps = self.curve_steps.take(entry)
        return self.curves.take(entry) + (position - below) * steps, steps * (levels - 1)
