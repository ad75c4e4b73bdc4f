"""Three 1D curves, through which equal values print neutral and evenly in L*."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.model.printer import PrinterModel

_LEVELS = np.linspace(0, 1, 65)
_PROBE = 0.05  # the step of the finite differences, which is wide enough to see across the gray crease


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

    fit = optimize.least_squares(
        lambda log_slopes: residuals(log_slopes[None])[0],
        np.zeros(knots * 3),
        jacobian,
        bounds=(-tuning.GRAY_SLOPE_RANGE, tuning.GRAY_SLOPE_RANGE),
        ftol=1e-3,
        max_nfev=25,
    )
    return GrayBalance(curves(fit.x))
