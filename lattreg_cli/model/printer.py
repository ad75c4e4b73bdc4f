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
from lattreg_cli.model.base import Base, HeldOutShifts, PrinterTable
from lattreg_cli.model.base_weighting import mix_bases, on_new_paper, trust_in
from lattreg_cli.model.covariance import Parameters
from lattreg_cli.model.departure import Departure
from lattreg_cli.model.estimate import Estimate, Observations
from lattreg_cli.model.guide import Guide
from lattreg_cli.model.plain import most_likely_parameters, plain_estimate
from lattreg_cli.model.refit import CorrelatedRefit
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

    def held_out_shifts(self) -> HeldOutShifts:
        """A patch that is unusually hard to predict, such as a corner, has its shift scaled to a usual patch's."""
        scale = np.minimum(1, np.median(self.held_out_spread) / self.held_out_spread)
        return HeldOutShifts(self.rgb, scale[:, None] * (self.held_out - self.predict(self.rgb)))

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        return Uncertainty(self.parameters, self.base if sum(self.base_weights) >= 0.5 else None, self.rgb)

    def uncertainty(self) -> Uncertainty:
        return self._uncertainty

    def variance(self, rgb: Array) -> Array:
        """The expected squared ΔE76 between `predict` and the printer's true colour, at (n, 3) RGB."""
        return 3 * self.uncertainty().variance(rgb)


def fit_printer_model(rgb: Array, lab: Array, bases: Sequence[Base] = ()) -> PrinterModel:
    """Fit (n, 3) device values to their absolute Lab readings. All smoothing, and the trust in `bases`, is learned."""
    observations, patch = Observations.of(rgb, lab)
    base, weights = None, np.zeros(len(bases))
    # The matrices are too small for BLAS's own threads to pay, and one thread each keeps the result repeatable.
    with threadpool_limits(1), ThreadPoolExecutor(min(_MAX_THREADS, CORES)) as pool:
        parameters = most_likely_parameters(observations, pool)
        estimate = _from_readings(observations, parameters, pool)
        if bases and len(observations) <= tuning.BASE_PATCHES:
            base, mix = mix_bases(bases, observations)
            based, parameters["departure"] = _from_base(base, observations, pool)
            trust = trust_in(based, estimate, observations)
            estimate, weights = estimate.blended(based, trust), trust * mix
    paper = estimate.table[-1]
    relative = to_relative(estimate.table, paper)
    relative[:, 0] = relative[:, 0].clip(0, 100)  # ink adds no light, though the fit may overshoot beside a plateau
    held_out, spread = estimate.held_out[patch], estimate.held_out_spread[patch]
    return PrinterModel(relative, paper, rgb, held_out, spread, parameters, base, tuple(weights.tolist()))


def _from_readings(observations: Observations, parameters: Parameters, pool: Executor) -> Estimate:
    plain = plain_estimate(observations, parameters, pool)
    if len(observations) > tuning.SMALL_CHART:
        return plain
    refit = CorrelatedRefit(Guide(plain.table), parameters, observations.lab.mean(axis=0))
    log_sizes = refit.most_likely_sizes(observations)[0]
    return plain.blended(refit.estimate(observations, log_sizes, pool), tuning.REFIT_SHARE)


def _from_base(base: Base, observations: Observations, pool: Executor) -> tuple[Estimate, Array]:
    """The estimate and its effects' log sizes. Errors are judged as if the base had seen none of these patches."""
    departure = Departure(Guide(on_new_paper(base, observations)))
    shifts = base.held_out.at(observations.rgb)
    # A base from few patches has large errors between them, which the sizes must allow for. A full chart's shifts are
    # mostly the noise of its readings, which says nothing about this print.
    is_sparse = len(base.held_out.rgb) <= tuning.SMALL_CHART
    log_sizes = departure.most_likely_sizes(observations.less(shifts) if is_sparse else observations)[0]
    estimate = departure.estimate(observations, log_sizes, pool)
    spread = np.hypot(estimate.held_out_spread, np.linalg.norm(shifts, axis=1))
    return Estimate(estimate.table, estimate.held_out + shifts, spread), log_sizes
