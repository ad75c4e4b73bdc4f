"""What the other patches predict for each reading, and how far off such predictions usually are.

Each colour is kriged from its nearest neighbours alone, so the cost grows in step with the chart. The kernel is
fixed, since a misread could mislead a search for its parameters.
"""

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli.arrays import Array, Indices, Mask
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.inference import MEDIAN_SCORE, lengths
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.regression.kernels import MATERN_5_2

_NEIGHBOURS = 28
_BATCH = 100  # colours kriged at a time, which bounds the memory


class Neighbours:
    """Leave-one-out predictions from the trusted readings. They are linear in the readings."""

    _colours: Array  # the distinct RGB values
    _colour: Indices  # (n,): which of them each reading has
    _nearest: Indices  # (colours, neighbours)
    _weights: Array  # (colours, neighbours)
    _variance: Array  # (colours,)

    def __init__(self, rgb: Array, trusted: Mask, previous: "Neighbours | None" = None) -> None:
        """`previous`, for the same RGB values, saves work wherever a colour's neighbours have not changed."""
        self.rgb, self.trusted = rgb, trusted
        self._colours, self._colour = (previous._colours, previous._colour) if previous else distinct_rgb(rgb)
        count = len(self._colours)
        self._sum = scipy.sparse.csr_array(
            (trusted * 1.0, (self._colour, np.arange(len(rgb)))), shape=(count, len(rgb))
        )
        self._readings = self._sum.sum(axis=1)
        self._find_weights(previous)
        starts = np.arange(count + 1) * self._nearest.shape[1]
        self._krige = scipy.sparse.csr_array(
            (self._weights.ravel(), self._nearest.ravel(), starts), shape=(count, count)
        )

        # Other readings of the same RGB share in the prediction, but never take all of it: they may be of one smudge.
        self._repeats = self._readings[self._colour] - trusted
        variance, repeats, noise = self._variance[self._colour], self._repeats, thresholds.KRIGING_NOISE
        self._share = np.minimum(repeats * variance / (repeats * variance + noise), repeats / (repeats + 1))
        self._deviation = np.sqrt(noise + (1 - self._share) ** 2 * variance + self._share**2 * noise / repeats.clip(1))

    def trusting(self, trusted: Mask) -> "Neighbours":
        return self if np.array_equal(trusted, self.trusted) else Neighbours(self.rgb, trusted, self)

    def errors(self, values: Array) -> Array:
        """Each of (n, k) values less what the others predict for it."""
        sums = self._sum @ values
        kriged = (self._krige @ (sums / self._readings.clip(1)[:, None]))[self._colour]
        return values - kriged - self._share[:, None] * (self._mean_of_repeats(values, sums) - kriged)

    def repeat_gaps(self, lab: Array) -> Array:
        """Each reading's ΔE76 from the other readings of its RGB value; infinite where there are none."""
        return np.where(self._repeats > 0, lengths(lab - self._mean_of_repeats(lab, self._sum @ lab)), np.inf)

    def spread(self, errors: Array) -> Array:
        """The spread of each sound reading's error. A printer is noisier in some regions, such as a laser's shadows."""
        sizes = lengths(errors) / self._deviation
        usual = np.median(sizes[self.trusted])
        by_colour = self._sum @ sizes.clip(max=thresholds.MOST_SWAY * usual) / self._readings.clip(1)
        local = by_colour[self._nearest].mean(axis=1)[self._colour]
        blend = thresholds.LOCAL_SHARE * local + (1 - thresholds.LOCAL_SHARE) * usual
        return np.hypot(blend * self._deviation / MEDIAN_SCORE, thresholds.LEAST_SPREAD)

    def is_highest(self, values: Array) -> Mask:
        """Which of (n,) values are exceeded by none among their neighbours."""
        by_colour = np.zeros(len(self._colours))
        np.maximum.at(by_colour, self._colour, values)
        return values >= np.maximum(by_colour, by_colour[self._nearest].max(axis=1))[self._colour]

    def _mean_of_repeats(self, values: Array, sums: Array) -> Array:
        return (sums[self._colour] - values * self.trusted[:, None]) / self._repeats.clip(1)[:, None]

    def _find_weights(self, previous: "Neighbours | None") -> None:
        # Drivers have a crease along the gray axis, and may print exact grays with black ink alone.
        top, bottom = self._colours.max(axis=1), self._colours.min(axis=1)
        crease, gray = thresholds.KRIGING_CREASE, thresholds.KRIGING_GRAY_STEP
        points = np.column_stack([self._colours, crease * top, crease * bottom, gray * (top == bottom)])
        known = np.flatnonzero(self._readings)
        found = known[scipy.spatial.KDTree(points[known]).query(points, min(_NEIGHBOURS + 1, len(known)))[1]]
        self._nearest = np.sort(np.where(self._readings[:, None] > 0, found[:, 1:], found[:, :-1]), axis=1)
        self._weights, self._variance = np.zeros(self._nearest.shape), np.zeros(len(points))
        stale = np.ones(len(points), bool)
        if previous and previous._nearest.shape == self._nearest.shape:
            self._weights, self._variance = previous._weights.copy(), previous._variance.copy()
            stale = (previous._nearest != self._nearest).any(axis=1)
        for rows in np.array_split(np.flatnonzero(stale), 1 + stale.sum() // _BATCH):
            self._weights[rows], self._variance[rows] = _kriging(points[self._nearest[rows]] - points[rows, None])


def _kriging(offsets: Array) -> tuple[Array, Array]:
    """Weights that sum to 1, and the variance of the prediction, from (n, k, inputs) offsets of the neighbours."""

    def matern(squares: Array) -> Array:
        return MATERN_5_2.value(np.maximum(squares, 0) / thresholds.KRIGING_LENGTH**2)

    products = offsets @ offsets.transpose(0, 2, 1)  # also a linear trend's part of the kernel
    squares = np.einsum("nkk->nk", products)
    noise = thresholds.KRIGING_NOISE * np.eye(squares.shape[1])
    among = matern(squares[:, :, None] + squares[:, None] - 2 * products) + products + noise
    to_centre = matern(squares)
    simple, constant = np.linalg.solve(among, np.stack([to_centre, np.ones_like(squares)], axis=2)).transpose(2, 0, 1)
    multiplier = (1 - simple.sum(axis=1)) / constant.sum(axis=1)
    weights = simple + multiplier[:, None] * constant
    return weights, np.maximum(1 - (weights * to_centre).sum(axis=1) + multiplier, 0)
