"""Filling the RGB cube with patches, round some that are fixed."""

from functools import reduce

import numpy as np
from scipy import linalg
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from lattreg_cli.arrays import Array
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.model.covariance import PRIORS, PrinterCovariance
from lattreg_cli.regression.kernels import squared_distances
from lattreg_cli.regression.posterior import Term

MOST_OPTIMISED = 600  # patches; the cost grows with their cube, and the gain shrinks
_NOISE = 0.25  # the variance of a reading, with room for what the model misses, in each of L*, a* and b*
_NUDGE = 1e-6  # in RGB, for finite differences
_STEPS, _MOMENTUM = 40, 0.8
_FIRST_RATE = 0.08  # as a share of the spacing
_SURFACE_MARGIN = 0.015  # probes this far outside the cube count for its faces, where out-of-gamut colours print
_LLOYD_ROUNDS = 6
# The points fill a cube that is larger by this share of their spacing, so that the outer ones come close to its faces.
# With none, the gamut's surface is poorly known; with much more, its inside is.
_OVERHANG = 0.35


def spread_among(fixed: Array, count: int) -> Array:
    """(count, 3) more points on 0-1. The same arguments give the same points."""
    points = _evenly(fixed, count)
    if len(fixed) + count > MOST_OPTIMISED:
        return points
    with threadpool_limits(1):
        return _least_uncertain(fixed, points)


def _probes(count: int, margin: float) -> Array:
    """Quasi-random points that stand for all colours."""
    return quasi_random_rgb(count + 1)[1:] * (1 + 2 * margin) - margin


def _evenly(fixed: Array, count: int) -> Array:
    """Lloyd's algorithm: each point moves to the middle of the colours that are nearest to it."""
    probes = _probes(min(60 * count, 60_000 + 8 * count), _OVERHANG * (count + len(fixed)) ** (-1 / 3))
    points = probes[:count].copy()
    for _ in range(_LLOYD_ROUNDS):
        owners = KDTree(np.vstack([points, fixed])).query(probes)[1]
        sizes, *sums = (np.bincount(owners, weights, count)[:count] for weights in (None, *probes.T))
        points[sizes > 0] = np.column_stack(sums)[sizes > 0] / sizes[sizes > 0, None]
    return points.clip(0, 1)


def _least_uncertain(fixed: Array, points: Array) -> Array:
    """Move the points to where the printer model, fitted to them, would have the least mean variance over the cube.

    Gradient descent with momentum. Each step has probes of its own, so that the points do not settle on any.
    """
    batches = _probes(_STEPS * (500 + 3 * len(points)), _SURFACE_MARGIN).clip(0, 1).reshape(_STEPS, -1, 3)
    rates = np.linspace(_FIRST_RATE, 0, _STEPS, endpoint=False) * len(points) ** (-1 / 3)
    velocity = np.zeros_like(points)
    for probes, rate in zip(batches, rates, strict=True):
        gradient = _mean_variance(np.vstack([fixed, points]), _typical_terms(probes))[1][len(fixed) :]
        velocity = _MOMENTUM * velocity + gradient / gradient.std()
        points = (points - rate * velocity).clip(0, 1)
    return points


def _typical_terms(rgb: Array) -> list[Term]:
    """The printer model's covariance before it has seen a reading."""
    return PrinterCovariance(rgb).terms({name: prior.mean for name, prior in PRIORS.items()})


def _mean_variance(rgb: Array, probes: list[Term]) -> tuple[float, Array]:
    """Over the probes, given readings of `rgb` (Rasmussen & Williams, equation 2.26); and its gradient in `rgb`."""
    terms, count = _typical_terms(rgb), len(probes[0].features)
    sizes = [term.amplitude**2 for term in terms]
    among = [squared_distances(term.features, term.features) for term in terms]
    across = [squared_distances(term.features, probe.features) for term, probe in zip(terms, probes, strict=True)]

    def covariance(squares: list[Array]) -> Array:
        return reduce(np.add, (sizes[k] * term.kernel.value(squares[k].copy()) for k, term in enumerate(terms)))

    with_probes = covariance(across)
    weights = linalg.inv(covariance(among) + _NOISE * np.eye(len(rgb))) @ with_probes
    pairs, gradient = weights @ weights.T, np.zeros_like(rgb)
    nudged = [_typical_terms(rgb + step) for step in _NUDGE * np.eye(3)]
    for k, term in enumerate(terms):
        by_across, by_among = -weights * term.kernel.slope(across[k]), pairs * term.kernel.slope(among[k])
        by_feature = (by_across.sum(axis=1) + by_among.sum(axis=1))[:, None] * term.features
        by_feature -= by_across @ probes[k].features + by_among @ term.features
        slopes = np.array([each[k].features - term.features for each in nudged]) / _NUDGE
        gradient += 4 * sizes[k] * np.einsum("nf,cnf->nc", by_feature, slopes)
    return sum(sizes) - np.vdot(weights, with_probes) / count, gradient / count
