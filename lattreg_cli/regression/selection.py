"""Choosing α and γ, by 10-fold cross-validation or by the subspace information criterion."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.regression.bias import global_bias
from lattreg_cli.regression.dual import DualForm
from lattreg_cli.regression.fit import LatticeFit, fit_lattice
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression.sic import sic
from lattreg_cli.regression.trials import DualTrials, SparseTrials, Trials
from lattreg_cli.regression_choices import BiasKind, Penalty, Selection

FOLDS = 10
DECADES = 3  # the paper bounds α and γ to 1e-3 .. 1e3
PILOT_ALPHA = 0.01  # for measuring the noise; a smaller α would fit the samples exactly and leave no residuals
MAX_DUAL_SAMPLES = 1500  # past these, sparse solves are quicker
MAX_DUAL_ENTRIES = 15_000_000
SEARCH_NODES = 17**3

Criterion = Callable[[float, float], float]  # of α and γ / α


@dataclass(frozen=True)
class SelectedFit:
    fit: LatticeFit
    alpha: float
    gamma: float  # 0 without a bias
    held_out: Array  # (n, p): each output as predicted from the other folds, at this α and γ


def split_folds(groups: Array) -> list[Indices]:
    """Random folds of the rows of an (n, k) array, the same on every run. Equal rows share a fold."""
    distinct, labels = np.unique(groups, axis=0, return_inverse=True)
    fold_of = (np.random.default_rng(0).permutation(len(distinct)) % FOLDS)[labels.ravel()]
    return [np.flatnonzero(fold_of == fold) for fold in range(min(FOLDS, len(distinct)))]


def cross_validation(trials: Trials) -> Criterion:
    return lambda alpha, ratio: float(np.mean(trials.held_out(alpha, ratio) ** 2))


def subspace_criterion(trials: Trials, variance: float | None = None) -> Criterion:
    """SIC for the nodes' error on the span of the samples' weight vectors, in the norm ‖Wᵀb‖.

    That is the error of the interpolated values at the samples, for which the outputs themselves are the unbiased
    estimate. The rest of the lattice cannot be seen from them. The noise's `variance`, unless given, comes from the
    residuals of a lightly regularised fit.

    In this norm SIC equals Mallows's C_L. It takes the bias's hyperparameters and the variance as known, and it puts
    the noise in the outputs, whereas a printer's noise lies in its Lab, which is the input here.
    """
    count = len(trials.y)
    if variance is None:
        residuals, freedom = trials.fitted(PILOT_ALPHA, 0.0 if trials.bias is None else 1.0)
        variance = float(np.mean(residuals**2)) / max(1 - freedom / count, 1e-6)

    def criterion(alpha: float, ratio: float) -> float:
        residuals, freedom = trials.fitted(alpha, ratio)
        return sic(residuals**2, freedom / count, 1.0, variance)

    return criterion


CRITERIA: dict[Selection, Callable[[Trials], Criterion]] = {"cv": cross_validation, "sic": subspace_criterion}


def minimise(criterion: Criterion, biased: bool, whole_decades: bool = True) -> tuple[float, float]:
    """α and γ / α, by Nelder-Mead on the logarithms from α = γ = 1.

    In the dual form each new ratio is costly. With `whole_decades` it is tried only at powers of ten, and the search
    sees the line between them.
    """
    tried: dict[tuple[float, float], float] = {}

    def log_error(alpha: float, ratio: float) -> float:
        if (alpha, ratio) not in tried:
            tried[alpha, ratio] = np.log(max(criterion(alpha, ratio), 1e-300))
        return tried[alpha, ratio]

    def cost(point: Array) -> float:
        logs = point.clip(-DECADES, DECADES)
        # A soft penalty stands in for the bounds, since Nelder-Mead's simplex collapses against a hard one.
        outside = 0.02 * np.abs(point - logs).sum()
        alpha = 10 ** logs[0]
        if not biased:
            return outside + log_error(alpha, 0.0)
        log_ratio = logs[1] - logs[0]
        decade, fraction = divmod(log_ratio, 1)
        if not whole_decades or fraction == 0:
            return outside + log_error(alpha, 10**log_ratio)
        below = log_error(alpha, 10**decade)
        above = log_error(alpha, 10 ** (decade + 1))
        return outside + ((1 - fraction) * below + fraction * above)

    simplex = np.array([[0, 0], [-1, -1], [-1, -2.0]] if biased else [[0], [-1.0]])
    options = {"initial_simplex": simplex, "xatol": 0.2, "fatol": 0.002}
    scipy.optimize.minimize(cost, simplex[0], method="Nelder-Mead", options=options)
    alpha, ratio = min(tried, key=tried.__getitem__)
    return float(alpha), float(ratio)


def fit_selected(
    lattice: Lattice,
    x: Array,
    y: Array,
    bias: BiasKind = "none",
    penalty: Penalty = "laplacian",
    select: Selection = "cv",
    groups: Array | None = None,
) -> SelectedFit:
    """Lattice regression of (n, p) outputs on (n, d) inputs, with α and γ chosen by `select`: "cv" or "sic".

    Samples whose rows of `groups` are equal, by default those with equal inputs, are held out together.
    """
    folds = split_folds(x if groups is None else groups)
    trials = _trials(lattice, x, y, bias, penalty, folds)
    if isinstance(trials, SparseTrials) and lattice.size > 2 * SEARCH_NODES:
        # The search runs on a coarser lattice. A difference of order k grows as the k-th power of the spacing.
        coarse, spacing = _coarsened(lattice)
        alpha, ratio = _choose(_trials(coarse, x, y, bias, penalty, folds), select)
        scale = spacing ** (2 if penalty == "laplacian" else 4)
        alpha, ratio = alpha * scale, ratio / scale
    else:
        alpha, ratio = _choose(trials, select)
    prior = None if trials.bias is None else trials.bias.values(y)
    fit = fit_lattice(lattice, x, y, alpha, alpha * ratio, prior, penalty)
    return SelectedFit(fit, alpha, alpha * ratio, y - trials.held_out(alpha, ratio))


def _choose(trials: Trials, select: Selection) -> tuple[float, float]:
    return minimise(CRITERIA[select](trials), trials.bias is not None, isinstance(trials, DualTrials))


def _trials(lattice: Lattice, x: Array, y: Array, bias: BiasKind, penalty: Penalty, folds: list[Indices]) -> Trials:
    trend = global_bias(lattice, x, y, bias)
    if penalty == "laplacian" and len(x) <= MAX_DUAL_SAMPLES and len(x) * lattice.size <= MAX_DUAL_ENTRIES:
        return DualTrials(DualForm(lattice, x), y, trend, folds)
    return SparseTrials(lattice, x, y, trend, folds, penalty)


def _coarsened(lattice: Lattice) -> tuple[Lattice, float]:
    """A lattice of about SEARCH_NODES nodes, spread in the same way, and how many times wider its cells are."""
    shrink = (SEARCH_NODES / lattice.size) ** (1 / len(lattice.shape))
    places = [np.linspace(0, count - 1, max(2, round(count * shrink))) for count in lattice.shape]
    axes = tuple(np.interp(at, np.arange(len(axis)), axis) for at, axis in zip(places, lattice.axes, strict=True))
    return Lattice(axes), float(np.mean([at[1] for at in places]))
