"""The guided fits, in which L*, a* and b* move together as they do when an ink changes.

`Departure` is how a printer differs from a base profile. `Polish` fits a small chart again with its own plain fit as
the guide. Both are sums of effects, whose priors are in `tuning`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.colour import lab_slopes, lab_to_xyz
from lattreg_cli.model import tuning
from lattreg_cli.model.covariance import Parameters, PrinterCovariance, typical_parameters
from lattreg_cli.model.device_table import DEVICE_LATTICE
from lattreg_cli.model.estimate import Estimate, Expert, Observations, tabulate
from lattreg_cli.model.guide import Guidance, Guide
from lattreg_cli.regression.components import (
    EVERYWHERE,
    NOISE,
    Effect,
    Effects,
    EffectsPosterior,
    Likelihood,
    most_likely_sizes,
)
from lattreg_cli.regression.kernels import MATERN_3_2, MATERN_5_2, MATERN_7_2
from lattreg_cli.regression.posterior import Term

_OPPONENTS = np.array([[1, 1, 1], [1, -1, 0], [1, 1, -2]]).T / np.sqrt([3, 2, 6])  # all three together, then apart
_HARMONICS = np.arange(1.0, 13)
_LEAST_REFLECTANCE = 1e-3


class GuidedFit(ABC):
    def __init__(self, guide: Guide, prior: Mapping[str, tuple[float, float, float]]) -> None:
        """`prior` gives each effect's mean log size, its own spread, and its share in a factor that all have."""
        self.guide = guide
        self.typical_sizes, own, shared = np.array(list(prior.values())).T
        self._spread = np.column_stack([shared, np.diag(own)])

    @abstractmethod
    def mean(self, at: Guidance) -> Array: ...

    @abstractmethod
    def effects(self, at: Guidance) -> Effects:
        """In the order of the prior."""

    def most_likely_sizes(self, observations: Observations) -> tuple[Array, float]:
        """The effects' log sizes, and their cost, which is lower for a guide that explains the readings better."""
        is_small = len(observations) <= tuning.GUIDED_WHOLE
        parts = [observations] if is_small else observations.blocks(tuning.GUIDED_BLOCK, tuning.GUIDED_BLOCKS)
        blocks = [Likelihood(*self._evidence(part)) for part in parts]
        return most_likely_sizes(blocks, self.typical_sizes, self._spread, tuning.GUIDED_STEPS)

    def posterior(self, observations: Observations, log_sizes: Array) -> EffectsPosterior:
        effects, worth, departures = self._evidence(observations)
        return EffectsPosterior(effects, log_sizes, worth, departures)

    def estimate(self, observations: Observations, log_sizes: Array, pool: Executor) -> Estimate:
        rgb = DEVICE_LATTICE.nodes()

        def fit(seen: Observations) -> Expert:
            posterior = self.posterior(seen, log_sizes)
            held_out, variance = posterior.leave_one_out()

            def at_nodes(nodes: Indices) -> Array:
                at = self.guide.at_nodes(rgb[nodes], nodes)
                return self.mean(at) + posterior.predict(self.effects(at))

            return Expert(at_nodes, held_out + seen.lab - posterior.y, variance)

        return tabulate(observations, tuning.GUIDED_EXPERT_PATCHES, fit, pool)

    def _evidence(self, observations: Observations) -> tuple[Effects, Array, Array]:
        at = self.guide.at(observations.rgb)
        return self.effects(at), observations.worth, observations.lab - self.mean(at)


class Departure(GuidedFit):
    def __init__(self, guide: Guide) -> None:
        super().__init__(guide, tuning.DEPARTURE_PRIOR)

    def mean(self, at: Guidance) -> Array:
        return at.lab

    def effects(self, at: Guidance) -> Effects:
        rgb, lab, white = at.rgb, at.lab, lab_to_xyz(self.guide.paper)
        reflectance = (lab_to_xyz(lab) / white).clip(_LEAST_REFLECTANCE)
        by_reflectance, chroma = lab_slopes(reflectance * white) * white, np.hypot(lab[:, 1], lab[:, 2])
        flare = (by_reflectance * (1 - reflectance)[:, None]) @ _OPPONENTS * _apart(tuning.FLARE_TINT)
        inks = _ink_slopes(at, *tuning.DEPARTURE_INK_ENDS) @ _OPPONENTS * _apart(tuning.INKS_APART)
        tone, curves = _curves(at, *tuning.DEPARTURE_CURVE_DECAY)
        each = {
            "shape": Effect(at.shape[..., None], EVERYWHERE),
            "flare": Effect(flare, EVERYWHERE),
            "density": Effect(by_reflectance @ (reflectance * np.log(reflectance))[..., None], EVERYWHERE),
            "ink strength": Effect(at.slopes * (1 - rgb)[:, None], EVERYWHERE),
            "tone": Effect(tone, EVERYWHERE),
            "curves": Effect(curves, EVERYWHERE),
        }
        # Lightness, chroma, amount of ink and nearness to a corner, each about zero for a usual colour.
        traits = [(lab[:, 0] - 55) / 30, np.log(np.hypot(chroma, 5) / 27), np.log(1.38 - 1.35 * rgb.min(axis=1))]
        kinds = np.column_stack([*traits, ((2 * rgb - 1) ** 4).mean(axis=1) - 0.2])
        for over, (growth, lightness) in tuning.DEPARTURE_SHAPES.items():
            size = np.exp(kinds @ growth)[:, None, None]
            each[f"{over} colour"] = Effect(size * np.diag([lightness, 1, 1]), over)
            each[f"{over} ink"] = Effect(size * inks, over)
            if over == "fine":
                each["detail"] = Effect(size * at.detail[..., None], over)
        each["reading noise"] = Effect(_plain(rgb), NOISE)
        each["print noise"] = Effect(at.slopes, NOISE)
        device = PrinterCovariance(rgb).features(typical_parameters())
        broad, fine = (device * PrinterCovariance.column_scales(scales) for scales in tuning.DEPARTURE_SCALES)
        terms = {
            "broad": Term(MATERN_7_2, broad, 1),
            "fine": Term(MATERN_3_2, fine, 1),
            "mapped": Term(MATERN_5_2, np.column_stack([lab, chroma]) / tuning.DEPARTURE_LAB_LENGTHS, 1),
        }
        return Effects(each, terms)


class Polish(GuidedFit):
    def __init__(self, guide: Guide, parameters: Parameters, centre: Array) -> None:
        """`parameters` are the plain fit's, and `centre` is the mean of its readings."""
        super().__init__(guide, tuning.POLISH_PRIOR)
        self.parameters, self.centre = parameters, centre

    def mean(self, at: Guidance) -> Array:
        return np.broadcast_to(self.centre, at.lab.shape)

    def effects(self, at: Guidance) -> Effects:
        covariance, plain, inks = PrinterCovariance(at.rgb), _plain(at.rgb), _ink_slopes(at, *tuning.POLISH_INK_ENDS)
        (smooth, rough), (tone, curves) = covariance.terms(self.parameters), _curves(at, *tuning.POLISH_CURVE_DECAY)
        noise = np.sqrt(covariance.noise(self.parameters))[:, None, None]
        each = {"tone": Effect(tone, EVERYWHERE), "curves": Effect(curves, EVERYWHERE)}
        for over, size, moved in (("smooth", 1.0, inks), ("rough", 1.0, inks), (NOISE, noise, at.slopes)):
            parts = {"lightness": plain[..., :1], "chroma": plain[..., 1:], "ink": moved}
            each |= {f"{over} {name}": Effect(size * loading, over) for name, loading in parts.items()}
        terms = {
            over: replace(term, features=term.features * scale)
            for over, term, scale in zip(("smooth", "rough"), (smooth, rough), tuning.POLISH_SCALES, strict=True)
        }
        return Effects(each, terms)


def _plain(rgb: Array) -> Array:
    return np.broadcast_to(np.eye(3), (len(rgb), 3, 3))


def _apart(share: float) -> Array:
    """Weights for the columns of `_OPPONENTS`."""
    return np.array([1, share, share])


def _ink_slopes(at: Guidance, without: float, full: float) -> Array:
    """How each ink moves the colour, scaled down towards no ink and full ink, where its amount can hardly vary."""
    return at.slopes * ((1.02 - at.rgb) ** without * (at.rgb + 0.05) ** full)[:, None]


def _curves(at: Guidance, shared_decay: float, own_decay: float) -> tuple[Array, Array]:
    """The loadings of sine waves added to all three channels at once, and to each one alone."""
    waves = np.sin(np.pi * at.rgb[..., None] * _HARMONICS)
    own = at.slopes[..., None] * (waves / _HARMONICS**own_decay)[:, None]
    return at.slopes @ (waves / _HARMONICS**shared_decay), own.reshape(len(waves), 3, -1)
