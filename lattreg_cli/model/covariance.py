"""What is known of printers before one is measured, as the covariance of a Gaussian process from RGB to Lab.

A smooth term carries the mixing of inks and a rough one the driver's ink changes. Both see the channels as they are
and through learned curves, and see the coordinates that drivers separate inks in, so that the model can crease where
the driver does. Each term learns how much each of these features matters.
"""

from typing import NamedTuple

import numpy as np

from lattreg_cli.arrays import Array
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
_NOISE_FLOOR = 0.03**2  # (ΔE76)²: no instrument repeats better, and it keeps the covariance well conditioned

# Features in column order: how many columns share a scale, that scale's log in each term, and its spread.
_FEATURES = [
    *[(1, 0.0, 0.0, 0.3)] * 3,  # R, G, B, each through its own curve
    *[(1, -1.0, -1.0, 1.0)] * 2,  # max and min
    (2, -1.5, -1.5, 1.0),  # saturation as seen from black
    (2, -1.5, -1.5, 1.0),  # saturation as seen from white
    (2, -2.0, -2.0, 1.0),  # hue
    *[(1, 0.0, 0.0, 0.3)] * 3,  # R, G, B as they are
    (1, -5.0, -2.0, 0.7),  # nearness to bare paper, which the first ink departs from abruptly
    (1, -5.0, -3.0, 1.0),  # nearness to gray
]
_WIDTHS, *_SCALE_MEANS, _SCALE_SPREADS = np.array(_FEATURES).T
_SCALE_OF_COLUMN = np.repeat(np.eye(len(_FEATURES)), _WIDTHS.astype(int), axis=0)

# Scales, amplitudes and noise variances are natural logarithms.
PRIORS = {
    "shared_curve": Prior(np.zeros(len(_HARMONICS)), 0.3 / _HARMONICS, 0.2),
    "channel_curves": Prior(np.zeros((3, len(_HARMONICS))), 0.15 / _HARMONICS, 0.2),
    "overall_scale": Prior(np.array([0.5, 1.7]), 0.7, 0.2),
    "scales": Prior(np.array(_SCALE_MEANS), _SCALE_SPREADS, 0.5),
    "amplitudes": Prior(np.array([3.9, 0.0]), 1.0, 0.3),
    "noise": Prior(np.array([-2.0, 0, 0, 0]), np.array([3.0, 0.5, 0.5, 0.5]), 0.4),
}


class PrinterCovariance:
    """The covariance at some (n, 3) RGB values, as a function of the parameters in PRIORS."""

    def __init__(self, rgb: Array) -> None:
        top, bottom = rgb.max(axis=1), rgb.min(axis=1)
        grayness = np.exp(8 * (bottom - top))
        self.levels = np.column_stack([rgb, top, bottom])
        self.waves = np.sin(np.pi * self.levels[..., None] * _HARMONICS) / (np.pi * _HARMONICS)
        self.fixed = np.column_stack([rgb, np.exp((bottom - 1) / 0.03), grayness])
        self.noise_basis = np.column_stack([np.ones_like(top), top - 0.75, bottom - 0.25, grayness - 0.1])

    def terms(self, parameters: Parameters) -> list[Term]:
        shared = self._through_shared_curve(parameters)
        curved = shared[:, :3] + np.einsum("nck,ck->nc", self.waves[:, :3], parameters["channel_curves"])
        features = np.hstack([curved, shared[:, 3:], _angles(shared)[0].reshape(-1, 6), self.fixed])
        return [
            Term(kernel, features * scales, float(np.exp(amplitude)))
            for kernel, scales, amplitude in zip(_KERNELS, _scales(parameters), parameters["amplitudes"], strict=True)
        ]

    def noise(self, parameters: Parameters) -> Array:
        """The variance of one reading, which differs between light and dark and between gray and colour."""
        return np.exp(self.noise_basis @ parameters["noise"]) + _NOISE_FLOOR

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
            "noise": (gradient.log_noise * (1 - _NOISE_FLOOR / self.noise(parameters))) @ self.noise_basis,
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
