"""Grays, where the eye forgives least: they must print neutral, and never reverse.

Three curves make equal values print nearly neutral and evenly in L*. The table's neutral nodes then correct the rest.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.model.device_table import DeviceTable
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.transform.inversion import nearest_print

_LEVELS = np.linspace(0, 1, 65)
_PROBE = 0.05  # the step of the finite differences, which is wide enough to see across the gray crease
_FINE_LEVELS = np.linspace(0, 1, 513)
_PLACES_PER_CELL = 32
_BLACK_RANGE = (0.5, 90.0)  # L*: the lattice needs room for nodes on both sides of black


@dataclass(frozen=True)
class GrayBalance:
    curves: Array  # (levels, 3): device values at evenly spaced balanced values, rising from 0 to 1

    def to_device(self, balanced: Array) -> Array:
        """(n, 3) device RGB. Balanced values beyond 0-1 are clipped."""
        levels = np.linspace(0, 1, len(self.curves))
        return np.column_stack([np.interp(balanced[:, c], levels, self.curves[:, c]) for c in range(3)])

    def from_device(self, rgb: Array) -> Array:
        levels = np.linspace(0, 1, len(self.curves))
        return np.column_stack([np.interp(rgb[:, c], self.curves[:, c], levels) for c in range(3)])

    def eased(self) -> "GrayBalance":
        """The same curves, levelling off at both ends, so that gradients bend at the gamut's edge and do not kink."""
        knee = tuning.KNEE
        stretched = np.linspace(-knee, 1 + knee, 513)
        low, high = (np.maximum(knee - np.abs(stretched - end), 0) ** 2 / (4 * knee) for end in (0, 1))
        return GrayBalance(self.to_device((stretched.clip(0, 1) + low - high)[:, None] * np.ones(3)))


def fit_gray_balance(model: PrinterModel) -> GrayBalance:
    """Each curve is the running sum of a smooth, positive slope, so it rises and spans the whole device range."""
    knots = tuning.GRAY_KNOTS
    middles = (_LEVELS[1:] + _LEVELS[:-1]) / 2
    spline = np.maximum(0, 1 - np.abs(middles[:, None] * (knots - 1) - np.arange(knots)))
    black = model.table[0]
    # No neutral is as dark as a tinted black, so the tint fades in over the darkest levels.
    tint = np.exp(-_LEVELS / tuning.BLACK_TINT_FADE)[:, None] * black[1:]
    wanted = np.column_stack([np.interp(_LEVELS, [0, 1], [black[0], 100]), tint])

    def curves(log_slopes: Array) -> Array:
        """(..., knots·3) parameters to (..., levels, 3)."""
        sums = np.cumsum(np.exp(spline @ log_slopes.reshape(*log_slopes.shape[:-1], knots, 3)), axis=-2)
        return np.concatenate([np.zeros_like(sums[..., :1, :]), sums / sums[..., -1:, :]], axis=-2)

    def residuals(trials: Array) -> Array:
        errors = model.relative(curves(trials).reshape(-1, 3)).reshape(len(trials), -1) - wanted.ravel()
        bends = np.diff(trials.reshape(len(trials), knots, 3), 2, axis=1).reshape(len(trials), -1)
        return np.hstack([errors, tuning.GRAY_SMOOTHING * bends, tuning.GRAY_STRAIGHTNESS * trials])

    def jacobian(log_slopes: Array) -> Array:
        steps = _PROBE * np.eye(len(log_slopes))
        return (residuals(log_slopes + steps) - residuals(log_slopes - steps)).T / (2 * _PROBE)

    fit = scipy.optimize.least_squares(
        lambda log_slopes: residuals(log_slopes[None])[0],
        np.zeros(knots * 3),
        jacobian,
        bounds=(-tuning.GRAY_SLOPE_RANGE, tuning.GRAY_SLOPE_RANGE),
        ftol=1e-3,
        max_nfev=25,
    )
    return GrayBalance(curves(fit.x))


@dataclass(frozen=True)
class Neutrals:
    """The grays from the printer's darkest to its paper.

    Some printers are darker a little short of full ink than at it. Their grays end at the bottom of that dip.
    """

    model: PrinterModel
    gray: GrayBalance
    levels: Array  # rising balanced values, the same in all three channels
    lightness: Array  # the L* that each stands for, which rises too

    @classmethod
    def of(cls, model: PrinterModel, gray: GrayBalance) -> "Neutrals":
        printed = model.relative(gray.to_device(np.outer(_FINE_LEVELS, np.ones(3))))[:, 0]
        # Walk down from white, keeping each level that is darker than all before it.
        darkest_above = np.minimum.accumulate(printed[::-1])[::-1][1:]
        kept = np.append(printed[:-1] < darkest_above, True)
        # Black point compensation asks for the L* of full ink. If the dip is shallow, that L* is given its darkest ink.
        black = np.clip(min(printed[0], printed.min() + tuning.SHALLOW_DIP), *_BLACK_RANGE)
        above = kept & (printed > black)
        return cls(model, gray, np.append(_FINE_LEVELS[kept][0], _FINE_LEVELS[above]), np.append(black, printed[above]))

    @property
    def black(self) -> float:
        """The L* at and below which the table gives the darkest gray."""
        return float(self.lightness[0])

    def wanted(self, lightness: Array) -> Array:
        """What the neutrals of these L* should print as. A tinted black cannot be helped, so its tint fades slowly."""
        tint = self.model.relative(self.gray.to_device(np.full((1, 3), self.levels[0])))[0, 1:]
        span = max(float(np.hypot(*tint)) / tuning.TINT_SLOPE, 1e-6)
        share = np.interp(lightness, [self.black, min(self.black + span, 100)], [1, 0])
        return np.column_stack([lightness, np.outer(share, tint)])

    def values(self, lightness: Array) -> Array:
        """(n, 3) balanced values for the neutral nodes, which have these rising L*."""
        start = np.outer(np.interp(lightness, self.lightness, self.levels), np.ones(3))
        printer, wanted, rgb = DeviceTable(self.model.table).at, self.wanted(lightness), self.gray.to_device(start)
        # The second search is for lightness alone, so that a ramp keeps its steps where no true neutral exists.
        for tint in (1, 0):
            weights = np.array([[tuning.NEUTRAL_LIGHTNESS_WEIGHT], [tint], [tint]], dtype=np.float32)
            rgb = nearest_print(printer, wanted, rgb, tuning.NEUTRAL_STEPS, partial(np.multiply, weights)).rgb
        is_between = (lightness > self.black) & (lightness < 100)
        return self._from_darkest(np.where(is_between[:, None], self.gray.from_device(rgb), start))

    def _from_darkest(self, values: Array) -> Array:
        """Move black to the darkest point of the path through these nodes, which may lie between two of them."""
        nodes = Lattice((np.arange(len(values), dtype=float),))
        places = np.arange(0, len(values) - 1, 1 / _PLACES_PER_CELL)
        path = nodes.interpolate(values, places[:, None])
        darkest = self.model.relative(self.gray.to_device(path))[:, 0].argmin()
        return np.where(nodes.nodes() <= places[darkest], path[darkest], values)
