"""The device values whose print is nearest to given colours."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array, channel_first, invert_symmetric

# Arrays are channel first, (3, n), which numpy runs several times faster.
Linearised = Callable[[Array], tuple[Array, Array]]  # RGB to its colours, and their (channel, colour, n) derivatives
Metric = Callable[[Array], Array]  # a linear map of (..., 3, n) colour differences; distance is the length after it


@dataclass(frozen=True)
class Nearest:
    rgb: Array  # (n, 3), inside the cube
    overshoot: Array  # (n, 3): how much further each channel that is at its limit would have had to go
    distance: Array  # (n,): from the colour asked for to the colour reached


def nearest_print(
    printer: Linearised, targets: Array, start: Array, steps: int, metric: Metric = lambda miss: miss
) -> Nearest:
    """Take Levenberg-Marquardt steps, held to the cube, from (n, 3) RGB towards (n, 3) colours."""
    wanted, rgb = channel_first(targets), channel_first(start).copy()

    def linearise(rgb: Array) -> tuple[Array, Array, Array, Array]:
        """The squared miss r·r, the direction of descent Jᵀr, the normal matrix JᵀJ, and the colours printed."""
        colours, slopes = printer(rgb)
        miss, slopes = metric(wanted - colours), metric(slopes)
        normal = np.einsum("ckn,dkn->cdn", slopes, slopes)
        return (miss * miss).sum(axis=0), (slopes * miss).sum(axis=1), normal, colours

    square, descent, normal, colours = linearise(rgb)
    damping_factor = np.ones_like(square)
    identity = np.eye(3, dtype=rgb.dtype)[..., None]
    for _ in range(steps):
        is_free = np.where(descent > 0, rgb < 1, rgb > 0)  # a channel at its limit stays there if it is pushed outwards
        damped = normal * (is_free * is_free[:, None]) + damping_factor * _damping(square) * identity
        step = (invert_symmetric(damped) * (descent * is_free)).sum(axis=1)
        trial = (rgb + step).clip(0, 1)
        outcome = (trial, *linearise(trial))
        is_better = outcome[1] <= square
        damping_factor *= np.where(is_better, tuning.DAMPING_FALL, tuning.DAMPING_RISE)
        for kept, new in zip((rgb, square, descent, normal, colours), outcome, strict=True):
            np.copyto(kept, new, where=is_better)

    is_at_limit = np.where(descent > 0, rgb >= 1, rgb <= 0)
    step_per_descent = invert_symmetric(normal + _damping(square) * identity).diagonal()
    overshoot = np.where(is_at_limit, descent, 0).T * step_per_descent
    distance = np.linalg.norm(wanted - colours, axis=0)
    return Nearest(rgb.T.astype(float), overshoot.astype(float), distance.astype(float))


def _damping(square: Array) -> Array:
    """Gauss-Newton leaves out the surface's curvature, which grows with the miss, so damping stands in for it."""
    return tuning.DAMPING + tuning.DAMPING_PER_MISS * np.sqrt(square)
