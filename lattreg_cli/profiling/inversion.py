"""The device values whose print is nearest to given colours."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.model.device_table import DeviceTable, channel_first

Metric = Callable[[Array], Array]  # a linear map of (..., 3, n) colour differences; distance is the length after it


@dataclass(frozen=True)
class Nearest:
    rgb: Array  # (n, 3), inside the cube
    overshoot: Array  # (n, 3): how much further each channel that is at its limit would have had to go
    distance: Array  # (n,): from the colour asked for to the colour reached


def nearest_print(table: DeviceTable, targets: Array, start: Array, metric: Metric, steps: int) -> Nearest:
    """Levenberg-Marquardt steps, held to the cube, from (n, 3) RGB towards (n, 3) colours."""
    wanted, rgb = channel_first(targets), channel_first(start)

    def linearise(rgb: Array) -> tuple[Array, Array, Array]:
        colors, slopes = table.at(rgb)
        miss, slopes = metric(wanted - colors), metric(slopes)
        return (miss * miss).sum(axis=0), (slopes * miss).sum(axis=1), np.einsum("ckn,dkn->cdn", slopes, slopes)

    square, descent, normal = linearise(rgb)
    caution = np.ones_like(square)
    identity = np.eye(3, dtype=rgb.dtype)[..., None]
    for _ in range(steps):
        # Gauss-Newton leaves out the surface's curvature, which grows with the miss; damping stands in for it.
        damping = caution * (20 + 100 * np.sqrt(square))
        free = np.where(descent > 0, rgb < 1, rgb > 0)
        step = (_inverse(normal * (free * free[:, None]) + damping * identity) * (descent * free)).sum(axis=1)
        trial = (rgb + step).clip(0, 1)
        outcome = (trial, *linearise(trial))
        better = outcome[1] <= square
        caution *= np.where(better, 0.6, 6)
        for kept, new in zip((rgb, square, descent, normal), outcome, strict=True):
            np.copyto(kept, new, where=better)
    reach = _inverse(normal + (20 + 100 * np.sqrt(square)) * identity).diagonal()
    overshoot = np.where(descent > 0, rgb >= 1, rgb <= 0).T * descent.T * reach
    distance = np.linalg.norm(wanted - table.at(rgb)[0], axis=0)
    return Nearest(rgb.T.astype(float), overshoot.astype(float), distance.astype(float))


def _inverse(symmetric: Array) -> Array:
    """Of (3, 3, n) matrices, by cofactors: far quicker than LAPACK for so many so small."""
    size = symmetric.trace()  # divided out, so that the determinant cannot overflow single precision
    (a, b, c), (_, d, e), (_, _, f) = symmetric / size
    bc, ac, ab = b * c - a * e, b * e - c * d, c * e - b * f
    cofactors = np.array([[d * f - e * e, ab, ac], [ab, a * f - c * c, bc], [ac, bc, a * d - b * b]])
    return cofactors / (size * (a * cofactors[0, 0] + b * ab + c * ac))
