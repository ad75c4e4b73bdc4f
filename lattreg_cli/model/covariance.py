"""What is known of printers before one is measured, as the covariance of a Gaussian process from RGB to Lab.

A smooth term carries the mixing of inks and a rough one the driver's ink changes. Both see the channels as they are
and through learned curves, and see the coordinates that drivers separate inks in, so that the model can crease where
the driver does. Each term learns how much each of these features matters.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.model import tuning
from lattreg_cli.regression.kernels import MATERN_3_2, MATERN_7_2
from lattreg_cli.regression.posterior import Gradient, Term

Parameters = dict[str, Array]


class Prior(NamedTuple):
    mean: Array
    spread: Array | float  # standard deviation
    step: float  # the search measures this parameter in units of this or of the spread, whichever is smaller


_KERNELS = (MATERN_7_2, MATERN_3_2)
_HARMONICS = np.arange(1, 11)  # a curve is the identity plus these sine waves
_CHROMA_PLANE = np.array([[1, -1, 0], [1, 1, -2]]).T / np.sqrt([2, 6])
# In device units: how far a colour may be from bare paper, from gray and from a face of the cube, and still be near it.
_PAPER_DEPTH, _GRAY_DEPTH, _FACE_DEPTH = 0.03, 0.125, 0.08
# Each scale's feature, and how many columns of `features` share that scale, in column order.
_FEATURES, _WIDTHS = zip(
    *[("curved channel", 1)] * 3,  # R, G and B, each through its learned curve
    *[("extreme", 1)] * 2,  # the largest and the smallest of them
    *[("saturation", 2)] * 2,  # as seen from black, and as seen from white
    ("hue", 2),
    *[("channel", 1)] * 3,  # R, G and B as they are
    ("paper", 1),  # nearness to bare paper, where the first drop of ink makes a step
    ("gray", 1),  # nearness to gray, which drivers print with black ink
    *[("face", 3)] * 2,  # nearness to full ink, and to no ink, in each channel
    strict=True,
)
_SCALE_OF_COLUMN = np.repeat(np.eye(len(_FEATURES)), _WIDTHS, axis=0)


def priors() -> dict[str, Prior]:
    """Scales, amplitudes and noise variances are natural logarithms."""
    scales = [[means[name] for name in _FEATURES] for means in (tuning.SMOOTH_LOG_SCALES, tuning.ROUGH_LOG_SCALES)]
    is_channel = np.isin(_FEATURES, ["channel", "curved channel"])
    scale_spreads = np.where(is_channel, tuning.CHANNEL_SCALE_SPREAD, tuning.FEATURE_SCALE_SPREAD)
    amplitudes = [tuning.LOG_AMPLITUDES["smooth"], tuning.LOG_AMPLITUDES["rough"]]
    noise_spreads = [tuning.NOISE_SPREAD, *[tuning.NOISE_TREND_SPREAD] * 3]
    return {
        "shared_curve": Prior(np.zeros(len(_HARMONICS)), tuning.SHARED_CURVE_SPREAD / _HARMONICS, step=0.2),
        "channel_curves": Prior(np.zeros((3, len(_HARMONICS))), tuning.CHANNEL_CURVE_SPREAD / _HARMONICS, step=0.2),
        "overall_scale": Prior(np.zeros(len(_KERNELS)), tuning.OVERALL_SCALE_SPREAD, step=0.2),
        "scales": Prior(np.array(scales), scale_spreads, step=0.5),
        "amplitudes": Prior(np.array(amplitudes), tuning.AMPLITUDE_SPREAD, step=0.3),
        "noise": Prior(np.array([tuning.LOG_NOISE, 0, 0, 0]), np.array(noise_spreads), step=0.4),
    }


def typical_parameters() -> Parameters:
    return {name: prior.mean for name, prior in priors().items()}


class PrinterCovariance:
    """The covariance at some (n, 3) RGB values, as a function of the parameters in `priors`."""

    def __init__(self, rgb: Array) -> None:
        top, bottom = rgb.max(axis=1), rgb.min(axis=1)
        grayness = np.exp((bottom - top) / _GRAY_DEPTH)
        self.levels = np.column_stack([rgb, top, bottom])
        self.waves = np.sin(np.pi * self.levels[..., None] * _HARMONICS) / (np.pi * _HARMONICS)
        near_faces = np.exp(-np.hstack([rgb, 1 - rgb]) / _FACE_DEPTH)
        self.fixed = np.column_stack([rgb, np.exp((bottom - 1) / _PAPER_DEPTH), grayness, near_faces])
        # The log variance is linear in these, which are centred on their values for a usual colour.
        self.noise_basis = np.column_stack([np.ones_like(top), top - 0.75, bottom - 0.25, grayness - 0.1])

    def chosen_features(self, log_scales: Mapping[str, float]) -> Array:
        """The features that are named, at these scales and without any learned curve."""
        scales = _SCALE_OF_COLUMN @ np.exp([log_scales.get(name, -np.inf) for name in _FEATURES])
        return (self.features(typical_parameters()) * scales)[:, scales > 0]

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
    return np.exp(parameters["overall_scale"][:, None] + parameters["scales"]) @ _SCALE_OF_COLUMN.T
