"""The printer model, RGB→Lab, and how it is fitted from readings and any base profiles."""

from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from lattreg_cli.arrays import Array
from lattreg_cli.colour import to_relative
from lattreg_cli.model import tuning
from lattreg_cli.model.base import Base, PrinterTable
from lattreg_cli.model.covariance import Parameters
from lattreg_cli.model.estimate import Estimate, Observations
from lattreg_cli.model.guide import Guide
from lattreg_cli.model.guided import Departure, GuidedFit, Polish
from lattreg_cli.model.leaning import mix_bases, on_new_paper, trust_in
from lattreg_cli.model.plain import most_likely_parameters, plain_estimate
from lattreg_cli.model.uncertainty import Uncertainty
from lattreg_cli.parallel import CORES

_MAX_THREADS = 4  # each holds several matrices


@dataclass(frozen=True)
class PrinterModel(PrinterTable):
    table: Array = field(repr=False)
    paper: Array
    rgb: Array = field(repr=False)  # (n, 3): the patches that it was fitted to
    held_out: Array = field(repr=False)  # (n, 3): each patch's absolute Lab, as predicted without any reading of it
    held_out_spread: Array = field(repr=False)  # (n,): the expected root mean square of that prediction's ΔE76
    parameters: Parameters = field(repr=False)  # what it learned of the printer's smoothness, noise and likeness
    base: Base | None = None  # the base that it was offered, or its mix of several
    base_weights: tuple[float, ...] = ()  # each offered base's share in the model; the rest is the readings' alone

    @cached_property
    def black(self) -> Array:
        return self.predict(np.zeros((1, 3)))[0]

    @property
    def black_lightness(self) -> float:
        """The media-relative L* of RGB 0, 0, 0, which is what black point compensation takes as black."""
        return float(np.clip(self.table[0, 0], 0.5, 90))

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        return Uncertainty(self.parameters, self.base if sum(self.base_weights) >= 0.5 else None, self.rgb)

    def uncertainty(self) -> Uncertainty:
        return self._uncertainty

    def variance(self, rgb: Array) -> Array:
        """The expected squared ΔE76 between `predict` and the printer's true colour, at (n, 3) RGB."""
        return 3 * self.uncertainty().variance(rgb)


def fit_printer_model(
    rgb: Array, lab: Array, bases: Sequence[Base] = (), start: PrinterModel | None = None
) -> PrinterModel:
    """Fit (n, 3) device values to their absolute Lab readings. All smoothing, and the trust in `bases`, is learned.

    `start` is a model of nearly the same readings, whose parameters are kept instead of being searched for again.
    """
    observations, patch = Observations.of(rgb, lab)
    base, weights = None, np.zeros(len(bases))
    # The matrices are too small for BLAS's own threads to pay, and one thread each keeps the result repeatable.
    with threadpool_limits(1), ThreadPoolExecutor(min(_MAX_THREADS, CORES)) as pool:
        parameters = dict(start.parameters) if start else most_likely_parameters(observations, pool)
        estimate = plain_estimate(observations, parameters, pool)
        if len(observations) <= tuning.SMALL_CHART:
            polish = Polish(Guide(estimate.table), parameters, observations.lab.mean(axis=0))
            estimate = estimate.towards(_guided(polish, "polish", observations, parameters, pool), tuning.POLISH_SHARE)
        if bases and len(observations) <= tuning.BASE_PATCHES:
            if start and start.base and len(start.base_weights) == len(bases):
                base = start.base
            else:
                base, parameters["mix"] = mix_bases(bases, observations)
            departure = Departure(Guide(on_new_paper(base, observations)))
            based = _guided(departure, "departure", observations, parameters, pool)
            trust = trust_in(based, estimate, observations)
            estimate, weights = estimate.towards(based, trust), trust * parameters["mix"]
    paper = estimate.table[-1]
    relative = to_relative(estimate.table, paper)
    relative[:, 0] = relative[:, 0].clip(0, 100)  # ink adds no light, though the fit may ring past a plateau
    held_out = (estimate.held_out[patch], estimate.held_out_spread[patch])
    return PrinterModel(relative, paper, rgb, *held_out, parameters, base, tuple(weights.tolist()))


def _guided(fit: GuidedFit, name: str, observations: Observations, parameters: Parameters, pool: Executor) -> Estimate:
    """The fit's estimate. Its sizes are searched for, and added to `parameters`, unless they are there already."""
    if name not in parameters:
        parameters[name] = fit.most_likely_sizes(observations)[0]
    return fit.estimate(observations, parameters[name], pool)
