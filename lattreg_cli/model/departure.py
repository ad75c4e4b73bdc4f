"""How a printer departs from a base profile: a sum of effects of known form, whose sizes the readings choose."""

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import lab_slopes, lab_to_xyz
from lattreg_cli.model import tuning
from lattreg_cli.model.covariance import PrinterCovariance
from lattreg_cli.model.guide import Guidance
from lattreg_cli.model.guided import GuidedFit, ink_slopes, lab_axes
from lattreg_cli.regression.components import EVERYWHERE, NOISE, Effect, Effects
from lattreg_cli.regression.kernels import MATERN_3_2, MATERN_5_2, MATERN_7_2
from lattreg_cli.regression.posterior import Term

_OPPONENTS = np.array([[1, 1, 1], [1, -1, 0], [1, 1, -2]]).T / np.sqrt([3, 2, 6])  # all three together, then apart
_HARMONICS = np.arange(1.0, 13)
_LEAST_REFLECTANCE = 1e-3
_DRIFTS = ("ink strength", "tone", "curves")
_NOISES = ("reading noise", "print noise")


class Departure(GuidedFit):
    """Its guide is the base, on the new paper."""

    def prior(self) -> tuple[Array, Array]:
        sizes = tuning.DEPARTURE_LOG_SIZES
        together = [0 if name in _NOISES else tuning.UNLIKENESS_SPREAD for name in sizes]
        wider = dict.fromkeys(_DRIFTS, tuning.DRIFT_SPREAD) | dict.fromkeys(_NOISES, tuning.DEPARTURE_NOISE_SPREAD)
        alone = [wider.get(name, tuning.DEPARTURE_SPREAD) for name in sizes]
        return np.array(list(sizes.values())), np.column_stack([together, np.diag(alone)])

    def mean(self, at: Guidance) -> Array:
        return at.lab

    def effects(self, at: Guidance) -> Effects:
        flare, density = _surface_changes(at, self.guide.paper)
        tone, curves = _curve_changes(at)
        size = _local_size(at)[:, None, None]
        colour = size * np.diag([tuning.LIGHTNESS_SHARE, 1, 1])
        ink = size * ink_slopes(at) @ _opponents(tuning.INK_BALANCE)
        each = {
            "shape": Effect(at.shape[..., None], EVERYWHERE),  # more or less of the base's own curvature
            "flare": Effect(flare, EVERYWHERE),
            "density": Effect(density, EVERYWHERE),
            "ink strength": Effect(at.slopes * (1 - at.rgb)[:, None], EVERYWHERE),
            "tone": Effect(tone, EVERYWHERE),
            "curves": Effect(curves, EVERYWHERE),
            "broad colour": Effect(colour, "broad"),
            "broad ink": Effect(ink, "broad"),
            "fine colour": Effect(colour, "fine"),
            "fine ink": Effect(ink, "fine"),
            "mapped colour": Effect(colour, "mapped"),
            "reading noise": Effect(lab_axes(at), NOISE),
            "print noise": Effect(at.slopes, NOISE),
        }
        device, lengths = PrinterCovariance(at.rgb), tuning.MAPPED_LENGTHS
        terms = {
            "broad": Term(MATERN_7_2, device.chosen_features(tuning.BROAD_LOG_SCALES), 1),
            "fine": Term(MATERN_3_2, device.chosen_features(tuning.FINE_LOG_SCALES), 1),
            "mapped": Term(MATERN_5_2, at.lab / [lengths["lightness"], lengths["chroma"], lengths["chroma"]], 1),
        }
        return Effects({name: each[name] for name in tuning.DEPARTURE_LOG_SIZES}, terms)


def _opponents(balance: float) -> Array:
    """A change in three things together, and two changes in their balance, which have the size `balance`."""
    return _OPPONENTS * [1, balance, balance]


def _surface_changes(at: Guidance, paper: Array) -> tuple[Array, Array]:
    """The loadings of flare, which adds (1 - R) to a reflectance R, and of density, which raises R to a power."""
    white = lab_to_xyz(paper)
    reflectance = (lab_to_xyz(at.lab) / white).clip(_LEAST_REFLECTANCE)
    by_reflectance = lab_slopes(reflectance * white) * white
    flare = (by_reflectance * (1 - reflectance)[:, None]) @ _opponents(tuning.FLARE_TINT)
    return flare, by_reflectance @ (reflectance * np.log(reflectance))[..., None]


def _curve_changes(at: Guidance) -> tuple[Array, Array]:
    """The loadings of sine waves added to all three channels at once (dot gain), and to each one alone."""
    waves = np.sin(np.pi * at.rgb[..., None] * _HARMONICS) / _HARMONICS**tuning.CURVE_DECAY
    each_alone = at.slopes[..., None] * waves[:, None]
    return at.slopes @ waves, each_alone.reshape(len(waves), 3, -1)


def _local_size(at: Guidance) -> Array:
    """How large the local effects are at each colour. Each trait is about zero for a usual colour."""
    chroma = np.hypot(at.lab[:, 1], at.lab[:, 2])
    traits = {
        "lightness": (at.lab[:, 0] - 55) / 30,
        "chroma": np.log(np.hypot(chroma, 5) / 27),
        "ink": np.log(1.38 - 1.35 * at.rgb.min(axis=1)),
        "corner": ((2 * at.rgb - 1) ** 4).mean(axis=1) - 0.2,
    }
    return np.exp(sum(slope * traits[name] for name, slope in tuning.SIZE_TRENDS.items()))
