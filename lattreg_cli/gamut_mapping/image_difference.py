"""How different a print looks from its picture, with the gradient that a fit needs.

This follows iCID (Preiss, Fernandes & Urban, 2014). In each neighbourhood it compares the mean, the contrast and the
structure of lightness and of chroma, and the hue. Each comparison gives an error e ≥ 0 and a likeness 1 / (1 + e), and
the difference is one minus the product of the likenesses.
"""

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.gamut_mapping.uniform_space import chroma_of, uniform_lightness

_STRUCTURE_POWERS = np.array([[3], [1]], np.float32)  # iCID's, for lightness and for chroma
_LEAST_VARIANCE = 0.01  # keeps the slope of a standard deviation finite
SHADOWS_END = 20.0  # L*


class ImageDifference:
    """Colours are (3, pixels, n), in the uniform space, and the weights (n,)."""

    def __init__(self, original: Array, weights: Array, mean_weights: tuple[float, float] = (0.002, 0.002)) -> None:
        """`mean_weights` are those of the squared errors in mean lightness and chroma. The usual ones are iCID's."""
        self._original, self._weights = original, weights.astype(np.float32)
        self._chroma = chroma_of(original)
        self._mean, self._detail, self._spread = _statistics(np.stack([original[0], self._chroma]))
        self._floors = np.array([[tuning.LIGHTNESS_FLOOR], [tuning.CHROMA_FLOOR]], np.float32)
        self._mean_weights = np.array(mean_weights, np.float32)[:, None]

    def __call__(self, printed: Array) -> tuple[float, Array]:
        """The weighted sum of the neighbourhoods' differences, and its gradient by the printed colours."""
        chroma = chroma_of(printed)
        direction = printed[1:] / chroma
        tone_error, tone_slopes = self._compare_tones(np.stack([printed[0], chroma]))
        hue_error, hue_slopes = self._compare_hues(printed, chroma, direction)
        likeness = np.exp(-tone_error - hue_error)
        gradient = np.concatenate([tone_slopes[:1], tone_slopes[1] * direction + hue_slopes])
        gradient *= self._weights * likeness / printed.shape[1]
        return float((self._weights * (1 - likeness)).sum(dtype=float)), gradient

    def _compare_tones(self, tones: Array) -> tuple[Array, Array]:
        """The sum of log(1 + e) over lightness and chroma, and its slopes times the number of pixels."""
        mean, detail, spread = _statistics(tones)
        shift, lost = mean - self._mean, spread - self._spread
        both = spread * self._spread
        unrelated = both - (detail * self._detail).mean(axis=1) - _LEAST_VARIANCE

        # Each factor is 1 + e.
        contrast_scale, structure_scale = self._floors + 2 * both, self._floors + both
        by_mean = 1 + self._mean_weights * shift**2
        by_contrast = 1 + lost**2 / contrast_scale
        by_structure = 1 + unrelated / structure_scale
        error = np.log(by_mean * by_contrast) + _STRUCTURE_POWERS * np.log(by_structure)

        mean_slope = 2 * self._mean_weights * shift / by_mean
        covariance_slope = -_STRUCTURE_POWERS / (by_structure * structure_scale)
        spread_slope = 2 * (lost - (by_contrast - 1) * self._spread) / (by_contrast * contrast_scale)
        spread_slope -= covariance_slope * self._spread * (2 - by_structure)
        slopes = (spread_slope / spread)[:, None] * detail + covariance_slope[:, None] * self._detail
        return error.sum(axis=0), slopes + mean_slope[:, None]

    def _compare_hues(self, printed: Array, chroma: Array, direction: Array) -> tuple[Array, Array]:
        """The same for hue, whose squared difference is ΔH² = 2 (C₁C₂ − a₁a₂ − b₁b₂)."""
        squares = 2 * (chroma * self._chroma - (printed[1:] * self._original[1:]).sum(axis=0))
        by_hue = 1 + tuning.HUE_WEIGHT * squares.mean(axis=0)
        return np.log(by_hue), (2 * tuning.HUE_WEIGHT / by_hue) * (self._chroma * direction - self._original[1:])


def _statistics(tones: Array) -> tuple[Array, Array, Array]:
    """Each neighbourhood's mean, its pixels' departures from that, and their standard deviation."""
    mean = tones.mean(axis=1)
    detail = tones - mean[:, None]
    return mean, detail, np.sqrt((detail**2).mean(axis=1) + _LEAST_VARIANCE)


class BlockedShadows:
    """A cost on shadows that print with too little contrast. iCID alone forgives their loss.

    Their contrast is the sum of the steps in lightness between dark neighbours. A step that is reversed counts against.
    """

    def __init__(self, original: Array, compensated: Array, weights: Array) -> None:
        """Both are (pixels, n) lightnesses: the picture's, and its print's with black point compensation."""
        is_dark = np.maximum(original[1:], original[:-1]) < uniform_lightness(SHADOWS_END)
        signs = np.sign(np.diff(original, axis=0)) * is_dark * weights / len(is_dark)
        self._shares = -np.diff(signs, axis=0, prepend=0, append=0).astype(np.float32)  # of each pixel, in the sum
        usual, full = max(self._contrast(compensated), 0), max(self._contrast(original), 0)
        self._wanted = usual ** (1 - tuning.SHADOW_RECOVERY) * full**tuning.SHADOW_RECOVERY

    def __call__(self, printed: Array) -> tuple[float, Array]:
        """The cost of these (pixels, n) printed lightnesses, and its gradient."""
        missing = max(self._wanted - self._contrast(printed), 0)
        weight = tuning.SHADOW_WEIGHT / max(self._wanted, 1e-6)
        return weight * missing**2, -2 * weight * missing * self._shares

    def _contrast(self, lightness: Array) -> float:
        return float((self._shares * lightness).sum(dtype=float))
