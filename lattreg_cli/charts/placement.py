"""Placing patches where their readings will take the most from what is unknown about a printer."""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from lattreg_cli.arrays import Array
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.model.uncertainty import Uncertainty

# The colours that matter. Given a count, it returns that many RGB values, denser where colours matter more. Its second
# argument is how far past the cube's faces they may lie.
Probes = Callable[[int, float], Array]

# The most patches, new and already read, for which the variance is used. Its cost grows with their cube.
_MOST_NEW, _MOST_KNOWN = 600, 1200
_NUDGE = 1e-6  # in RGB, for finite differences
_STEP_BUDGET, _STEP_LIMITS = 10_000, (20, 60)  # steps times patches, since a larger chart's steps cost more
_MOMENTUM = 0.7
_FIRST_RATE = 0.09  # as a share of the spacing
_SURFACE_MARGIN = 0.015  # probes this far outside the cube count for its faces, where out-of-gamut colours print
_LLOYD_ROUNDS = 6
# The points fill a cube that is larger by this share of their spacing, so that the outer ones come close to its faces.
# With none, the gamut's surface is poorly known; with much more, its inside is.
_OVERHANG = 0.35


def whole_cube(count: int, margin: float) -> Array:
    """The probes for which all colours matter alike."""
    return quasi_random_rgb(count + 1)[1:] * (1 + 2 * margin) - margin


def place(count: int, fixed: Array, uncertainty: Uncertainty, probes: Probes = whole_cube) -> Array:
    """(count, 3) RGB values on 0-1, to be read along with `fixed`. The same arguments give the same values."""
    if not count:
        return np.empty((0, 3))
    points = _evenly(count, np.vstack([fixed, uncertainty.known]), probes)
    if len(fixed) + count > _MOST_NEW or len(uncertainty.known) > _MOST_KNOWN:
        return points
    with threadpool_limits(1):
        return _least_uncertain(points, fixed, uncertainty, probes)


def _evenly(count: int, fixed: Array, probes: Probes) -> Array:
    """Lloyd's algorithm: each point moves to the middle of the colours that are nearest to it."""
    total = count + len(fixed)
    colours = probes(min(60 * total, 60_000 + 8 * total), _OVERHANG * total ** (-1 / 3))
    points = colours[:count].copy()
    for _ in range(_LLOYD_ROUNDS):
        owners = KDTree(np.vstack([points, fixed])).query(colours)[1]
        sizes = np.bincount(owners, minlength=count)[:count]
        sums = np.column_stack([np.bincount(owners, channel, count)[:count] for channel in colours.T])
        has_colours = sizes > 0
        points[has_colours] = sums[has_colours] / sizes[has_colours, None]
    return points.clip(0, 1)


def _least_uncertain(points: Array, fixed: Array, uncertainty: Uncertainty, probes: Probes) -> Array:
    """Move the points to where their readings would leave the least mean variance over the probes.

    This is gradient descent with momentum. Each step has probes of its own, so that the points do not settle on any.
    """
    steps = int(np.clip(_STEP_BUDGET / (len(points) + len(uncertainty.known)), *_STEP_LIMITS))
    margin = 0 if len(uncertainty.known) else _SURFACE_MARGIN  # a first chart has already favoured the faces
    batches = probes(steps * (500 + 2 * len(points)), margin).clip(0, 1).reshape(steps, -1, 3)
    spacing = 2 * KDTree(points).query(batches[0])[0].mean()
    rates = np.linspace(_FIRST_RATE, 0, steps, endpoint=False) * spacing
    velocity = np.zeros_like(points)
    for batch, rate in zip(batches, rates, strict=True):
        gradient = variance_gradient(points, fixed, uncertainty, batch)
        velocity = _MOMENTUM * velocity + gradient / np.sqrt(np.mean(gradient**2))
        points = (points - rate * velocity).clip(0, 1)
    return points


def variance_gradient(points: Array, fixed: Array, uncertainty: Uncertainty, probes: Array) -> Array:
    """The gradient in `points` of the probes' mean variance, once those and `fixed` are read.

    The variance is equation 2.26 of Rasmussen & Williams. A reading's noise is taken not to change as it moves.
    """
    read, count = np.vstack([points, fixed]), len(points)
    nudges = np.where(points > 0.5, -_NUDGE, _NUDGE).T  # inwards, since nothing is known outside the cube
    nudged = points + nudges[..., None] * np.eye(3)[:, None]
    covariances = uncertainty.between(np.vstack([read, *nudged]), np.vstack([read, probes]))
    covariance, nudged_covariance = np.split(covariances, [len(read)])
    among_patches, with_probes = np.split(covariance, [len(read)], axis=1)
    weights = linalg.inv(among_patches + np.diag(uncertainty.noise(read))) @ with_probes
    # The chain rule: the variance's derivative by each covariance, times that covariance's by each point's R, G and B.
    by_covariance = 2 * np.hstack([weights[:count] @ weights.T, -weights[:count]]) / len(probes)
    changes = nudged_covariance.reshape(3, count, -1) - covariance[:count]
    return (np.einsum("cnm,nm->cn", changes, by_covariance) / nudges).T
