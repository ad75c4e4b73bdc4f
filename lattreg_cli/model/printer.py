"""The printer model, RGB→Lab: a Gaussian process fitted to the patches, and tabulated."""

from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import optimize
from threadpoolctl import threadpool_limits

from lattreg_cli.arrays import Array
from lattreg_cli.color import to_absolute, to_relative
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.measurements.patches import WHITE_FLOOR
from lattreg_cli.model.base import Base
from lattreg_cli.model.covariance import PRIORS, Parameters, PrinterCovariance
from lattreg_cli.model.device_table import DEVICE_LATTICE, DeviceTable, channel_first
from lattreg_cli.model.uncertainty import Uncertainty
from lattreg_cli.parallel import CORES
from lattreg_cli.regression.local import partition
from lattreg_cli.regression.posterior import Posterior

PAPER_WEIGHT = 40.0  # bare paper has none of the noise of printing, and every relative colour rests on it
BLOCK_PATCHES = 200  # the likelihood is taken over independent blocks of this size
MAX_BLOCKS = 12
LIKELIHOOD_STEPS = 45
EXPERT_PATCHES = 1100  # past this, each part of the cube gets its own process
_EXPERT_OVERLAP = 0.05  # in device units: the width over which neighbouring processes are blended
_MAX_THREADS = 4  # each holds several matrices


@dataclass(frozen=True)
class PrinterModel:
    table: Array = field(repr=False)  # media-relative Lab at the nodes of DEVICE_LATTICE
    paper: Array  # absolute Lab
    rgb: Array = field(repr=False)  # (n, 3): the patches that it was fitted to
    held_out: Array = field(repr=False)  # (n, 3): each patch's absolute Lab, as predicted without any reading of it
    held_out_spread: Array = field(repr=False)  # (n,): the expected root mean square of that prediction's ΔE76
    parameters: Parameters = field(repr=False)  # what it learned of the printer's smoothness and noise
    base: Base | None = None  # what it started from
    base_weights: tuple[float, ...] = ()  # how far it trusts each of the bases that it was offered, from 0 to 1

    @cached_property
    def black(self) -> Array:
        return self.predict(np.zeros((1, 3)))[0]

    @property
    def black_lightness(self) -> float:
        """The media-relative L* of RGB 0, 0, 0, which is what black point compensation takes as black."""
        return float(np.clip(self.table[0, 0], 0.5, 90))

    @cached_property
    def _reader(self) -> DeviceTable:
        return DeviceTable(self.table, float)

    def relative(self, rgb: Array) -> Array:
        """Media-relative Lab of (n, 3) RGB."""
        return self._reader.at(channel_first(rgb, float).clip(0, 1))[0].T

    def predict(self, rgb: Array) -> Array:
        return to_absolute(self.relative(rgb), self.paper)

    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.parameters, self.base, self.rgb)

    def variance(self, rgb: Array) -> Array:
        """The expected squared ΔE76 between `predict` and the printer's true colour, at (n, 3) RGB."""
        return 3 * self.uncertainty().variance(rgb)


@dataclass(frozen=True)
class _Readings:
    """Distinct RGB values, the mean of each one's readings less the chart's mean, and how many readings it is worth."""

    rgb: Array
    lab: Array
    worth: Array

    def posterior(self, covariance: PrinterCovariance, rows: np.ndarray, parameters: Parameters) -> Posterior:
        return Posterior(covariance.terms(parameters), covariance.noise(parameters) / self.worth[rows], self.lab[rows])


def fit_printer_model(
    rgb: Array, lab: Array, bases: Sequence[Base] = (), start: PrinterModel | None = None
) -> PrinterModel:
    """Fit (n, 3) device values to their absolute Lab readings. All smoothing is chosen by marginal likelihood.

    `start` is a model of nearly the same readings, whose parameters are kept instead of being searched for again.
    """
    distinct, patch = distinct_rgb(rgb)
    counts = np.bincount(patch)
    means = np.column_stack([np.bincount(patch, channel) for channel in lab.T]) / counts[:, None]
    centre = means.mean(axis=0)
    worth: Array = np.where(distinct.min(axis=1) >= WHITE_FLOOR, PAPER_WEIGHT * counts, counts)
    readings = _Readings(distinct, means - centre, worth)
    # The matrices are too small for BLAS's own threads to pay, and one thread each keeps the result repeatable.
    with threadpool_limits(1), ThreadPoolExecutor(min(_MAX_THREADS, CORES)) as pool:
        parameters = start.parameters if start else _most_likely_parameters(readings, pool)
        table, held_out, variance = _tabulate(readings, parameters, pool)
    paper = table[-1] + centre
    relative = to_relative(table + centre, paper)
    relative[:, 0] = relative[:, 0].clip(0, 100)  # ink adds no light, though the fit may ring past a plateau
    return PrinterModel(relative, paper, rgb, held_out[patch] + centre, np.sqrt(3 * variance[patch]), parameters)


def _most_likely_parameters(readings: _Readings, pool: Executor) -> Parameters:
    boxes = partition(readings.rgb, BLOCK_PATCHES)
    chosen = np.random.default_rng(0).permutation(len(boxes))[:MAX_BLOCKS]
    blocks = [(PrinterCovariance(readings.rgb[boxes[k].members]), boxes[k].members) for k in chosen]
    mean, spread, step = np.hstack([np.reshape(np.broadcast_arrays(*prior), (3, -1)) for prior in PRIORS.values()])
    unit = np.minimum(spread, step)
    ends = np.cumsum([prior.mean.size for prior in PRIORS.values()])

    def unpack(steps: Array) -> Parameters:
        parts = np.split(mean + unit * steps, ends[:-1])
        return {name: part.reshape(PRIORS[name].mean.shape) for name, part in zip(PRIORS, parts, strict=True)}

    def block_cost(block: tuple[PrinterCovariance, np.ndarray], parameters: Parameters) -> Array:
        covariance, rows = block
        posterior = readings.posterior(covariance, rows, parameters)
        gradient = covariance.pull_back(parameters, list(posterior.terms), posterior.gradient())
        return np.concatenate([[posterior.cost()], *(gradient[name].ravel() for name in PRIORS)])

    def cost(steps: Array) -> tuple[float, Array]:
        parameters, deviation = unpack(steps), steps * unit / spread
        total = np.sum(list(pool.map(lambda block: block_cost(block, parameters), blocks)), axis=0)
        return total[0] + deviation @ deviation / 2, (total[1:] + deviation / spread) * unit

    bounds = np.outer(4 * spread / unit, [-1, 1])
    options = {"maxfun": LIKELIHOOD_STEPS, "maxcor": LIKELIHOOD_STEPS, "ftol": 1e-5}
    return unpack(optimize.minimize(cost, 0 * mean, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x)


def _tabulate(readings: _Readings, parameters: Parameters, pool: Executor) -> tuple[Array, Array, Array]:
    """The mean at DEVICE_LATTICE's nodes, and the leave-one-out prediction of each reading."""
    nodes = DEVICE_LATTICE.nodes()
    at_nodes = PrinterCovariance(nodes).terms(parameters)
    table, shares, held_out = np.zeros_like(nodes), np.zeros((len(nodes), 1)), np.empty_like(readings.lab)

    variance = np.empty(len(held_out))
    boxes = partition(readings.rgb, EXPERT_PATCHES if len(readings.rgb) <= EXPERT_PATCHES else EXPERT_PATCHES // 2)
    for box in boxes:
        distance = box.distance(readings.rgb)
        distance[box.members] = -1  # ahead of other boxes' patches that lie on its faces
        rows = np.argsort(distance, kind="stable")[:EXPERT_PATCHES]
        posterior = readings.posterior(PrinterCovariance(readings.rgb[rows]), rows, parameters)
        own = np.isin(rows, box.members)
        held_out[rows[own]] = posterior.leave_one_out()[own]
        variance[rows[own]] = 1 / (posterior.whitener**2).sum(axis=0)[own]
        share = 1 - box.distance(nodes)[:, None] / _EXPERT_OVERLAP
        near = np.flatnonzero(share > 0)
        pieces = [[term[piece] for term in at_nodes] for piece in np.array_split(near, _MAX_THREADS)]
        table[near] += share[near] * np.vstack(list(pool.map(posterior.predict, pieces)))
        shares[near] += share[near]
    return table / shares, held_out, variance
