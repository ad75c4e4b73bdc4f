"""A second fit of a small chart, with correlated outputs.

The plain fit treats L*, a* and b* alike and apart. Its table shows which way each ink moves each colour, so this fit
can give lightness and chroma their own sizes, and let all three move together along an ink's direction.
"""

from dataclasses import replace

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.model import tuning
from lattreg_cli.model.covariance import Parameters, PrinterCovariance
from lattreg_cli.model.guide import Guidance, Guide
from lattreg_cli.model.guided import GuidedFit, ink_slopes, lab_axes
from lattreg_cli.regression.components import NOISE, Effect, Effects


class CorrelatedRefit(GuidedFit):
    def __init__(self, guide: Guide, parameters: Parameters, centre: Array) -> None:
        """`guide` and `parameters` are the plain fit's, and `centre` is the mean of its readings."""
        super().__init__(guide)
        self.parameters, self.centre = parameters, centre

    def prior(self) -> tuple[Array, Array]:
        mean = np.array(list(tuning.REFIT_LOG_SIZES.values()))
        return mean, tuning.REFIT_SPREAD * np.eye(len(mean))

    def mean(self, at: Guidance) -> Array:
        return np.broadcast_to(self.centre, at.lab.shape)

    def effects(self, at: Guidance) -> Effects:
        covariance = PrinterCovariance(at.rgb)
        noise = np.sqrt(covariance.noise(self.parameters))[:, None, None]
        colour = lab_axes(at) * [tuning.REFIT_LIGHTNESS_SHARE, 1, 1]
        ink = ink_slopes(at)
        each = {
            "smooth colour": Effect(colour, "smooth"),
            "smooth ink": Effect(ink, "smooth"),
            "rough colour": Effect(colour, "rough"),
            "rough ink": Effect(ink, "rough"),
            "reading noise": Effect(noise * lab_axes(at), NOISE),
            "print noise": Effect(noise * at.slopes, NOISE),
        }
        terms = {
            name: replace(term, features=term.features * tuning.REFIT_SCALE)
            for name, term in zip(("smooth", "rough"), covariance.terms(self.parameters), strict=True)
        }
        return Effects({name: each[name] for name in tuning.REFIT_LOG_SIZES}, terms)
