"""What is known of printers before one is measured, as the covariance of a Gaussian process from RGB to Lab.

A smooth term carries the mixing of inks and a rough one the driver's ink changes. Both see the channels as they are
and through learned curves, and see the coordinates that drivers separate inks in, so that the model can crease where
the driver does. Each term learns how much each of these features matters.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lattreg_cli.arrays import Array
from lattreg_cli.model import tuning
from lattreg_cli.regression.kernels import MATERN_3_2, MATERN_7_2
from lattreg_cli.regression.posterior import Gradient, Term

Parameters = dict[str, Array]


class Prior(NamedTuple):
    mean: Array
    spread: Array | float  # standard deviation
    step: float  # the search's unit of length, where that is under the spread


_KERNELS = (MATERN_7_2, MATERN_3_2)
_HARMONICS = np.arange(1, 11)  # a curve is the identity plus these sine waves
_CHROMA_PLANE = np.array([[1, -1, 0], [1, 1, -2]]).T / np.sqrt([2, 6])
# The features that have a scale of their own, in column order, and how many columns share each scale.
_FEATURES, _WIDTHS = zip(
    *[("curved channel", 1)] * 3,
    *[("extreme", 1)] * 2,
    *[("saturation", 2)] * 2,
    ("hue", 2),
    *[("channel", 1)] * 3,
    ("paper", 1),
    ("gray", 1),
    *[("face", 3)] * 2,
    strict=True,
)
_SCALE_OF_COLUMN = np.repeat(np.eye(len(_FEATURES)), _WIDTHS, axis=0)


def priors() -> dict[str, Prior]:
    """Scales, amplitudes and noise variances are natural logarithms."""
    *scales, spreads = np.array([tuning.FEATURE_PRIOR[name] for name in _FEATURES]).T

    def curve(count: tuple[int, ...], mean: float, spread: float, step: float) -> Prior:
        return Prior(np.full((*count, len(_HARMONICS)), mean), spread / _HARMONICS, step)

    def plain(mean: ArrayLike, spread: ArrayLike, step: float) -> Prior:
        return Prior(np.array(mean, float), np.array(spread, float), step)

    return {
        "shared_curve": curve((), *tuning.SHARED_CURVE_PRIOR),
        "channel_curves": curve((3,), *tuning.CHANNEL_CURVE_PRIOR),
        "overall_scale": plain(*tuning.OVERALL_SCALE_PRIOR),
        "scales": plain(scales, spreads, tuning.FEATURE_STEP),
        "amplitudes": plain(*tuning.AMPLITUDE_PRIOR),
        "noise": plain(*tuning.NOISE_PRIOR),
    }


def typical_parameters() -> Parameters:
    return {name: prior.mean for name, prior in priors().items()}


class PrinterCovariance:
    """The covariance at some (n, 3) RGB values, as a function of the parameters in `priors`."""

    def __init__(self, rgb: Array) -> None:
        top, bottom = rgb.max(axis=1), rgb.min(axis=1)
        grayness = np.exp((bottom - top) / tuning.GRAY_DEPTH)
        self.levels = np.column_stack([rgb, top, bottom])
        self.waves = np.sin(np.pi * self.levels[..., None] * _HARMONICS) / (np.pi * _HARMONICS)
        near_faces = np.exp(-np.hstack([rgb, 1 - rgb]) / tuning.FACE_DEPTH)
        self.fixed = np.column_stack([rgb, np.exp((bottom - 1) / tuning.PAPER_DEPTH), grayness, near_faces])
        self.noise_basis = np.column_stack([np.ones_like(top), top - 0.75, bottom - 0.25, grayness - 0.1])

    @staticmethod
    def column_scales(log_scales: ArrayLike) -> Array:
        """A factor for each column of `features`, from the logarithms of the scales that they share."""
        return np.exp(log_scales) @ _SCALE_OF_COLUMN.T

    def features(self, parameters: Parameters) -> Array:
        shared = self._through_shared_curve(parameters)
        curved = shared[:, :3] + np.einsum("nck,ck->nc", self.waves[:, :3], parameters["channel_curves"])
        return np.hstack([curved, shared[:, 3:], _angles(shared)[0].reshape(-1, 6), self.fixed])

    def terms(self, parameters: Parameters) -> list[Term]:
        features = self.features(parameters)
        return [
            Term(kernel, features * scales, float(np.exp(amplitude)))
            for kernel, scales, amplitude in zip(_KERNELS, _scales(parameters), parameters["amplitudes"], strict=True)
        ]

    def noise(self, parameters: Parameters) -> Array:
        """The variance of one reading, which differs between light and dark and between gray and colour."""
        return np.exp(self.noise_basis @ parameters["noise"]) + tuning.NOISE_FLOOR**2

    def pull_back(self, parameters: Parameters, terms: list[Term], gradient: Gradient) -> Parameters:
        """The chain rule, from a gradient in `terms` and `noise` to one in the parameters."""
        by_scale = np.einsum("tnf,tnf->tf", gradient.features, [term.features for term in terms]) @ _SCALE_OF_COLUMN
        by_feature = np.einsum("tnf,tf->nf", gradient.features, _scales(parameters))
        angles, radii = _angles(self._through_shared_curve(parameters))
        by_chroma = by_feature[:, 5:11].reshape(angles.shape) / radii
        by_radius = -(by_chroma * angles).sum(axis=2)
        by_shared = by_feature[:, :5] + np.hstack([by_chroma.sum(axis=1) @ _CHROMA_PLANE.T, by_radius @ _RADII[:, :2]])
        return {
            "shared_curve": np.einsum("nc,nck->k", by_shared, self.waves),
            "channel_curves": np.einsum("nc,nck->ck", by_feature[:, :3], self.waves[:, :3]),
            "overall_scale": by_scale.sum(axis=1),
            "scales": by_scale,
            "amplitudes": np.array(gradient.log_amplitudes),
            "noise": (gradient.log_noise * (1 - tuning.NOISE_FLOOR**2 / self.noise(parameters))) @ self.noise_basis,
        }

    def _through_shared_curve(self, parameters: Parameters) -> Array:
        return self.levels + self.waves @ parameters["shared_curve"]


# Each row is a·max + b·min + c, which divides the chroma. The constants round off the singular points.
_RADII = np.array([[1, 0, 0.2], [0, -1, 1.2], [1, -1, 0.3]])


def _angles(levels: Array) -> tuple[Array, Array]:
    """The two saturations and the hue, (n, 3, 2), of R, G, B, max and min; and the (n, 3, 1) radii divided by."""
    radii = np.maximum(levels[:, 3:] @ _RADII[:, :2].T + _RADII[:, 2], 0.02)[..., None]
    return (levels[:, :3] @ _CHROMA_PLANE)[:, None] / radii, radii


def _scales(parameters: Parameters) -> Array:
    return PrinterCovariance.column_scales(parameters["overall_scale"][:, None] + parameters["scales"])
