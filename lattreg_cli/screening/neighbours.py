"""What the other patches predict for each reading, and how far off such predictions usually are.

Each colour is kriged from its nearest neighbours alone, so the cost grows in step with the chart. The kernel is
fixed: it has only to tell a misreading from noise, and there is then no search for parameters for one to mislead.
"""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from lattreg_cli.arrays import Array, Indices, Mask
from lattreg_cli.colour import delta_e76
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.regression.kernels import MATERN_5_2

NEIGHBOURS = 28
_LENGTH = 0.4  # of the Matérn 5/2 kernel, in sides of the RGB cube
_NOISE = 7e-4  # variance of a reading, as a share of the kernel's
_CREASE = 0.6  # weight of max(R, G, B) and min(R, G, B) as inputs: drivers have a crease along the gray axis
_GRAY_STEP = 0.03  # sets exact grays apart, since a driver may print them with black ink alone
_LEAST_SPREAD = 0.15  # ΔE a channel; no printer and instrument repeat better
_MOST_SWAY = 4.0  # in median residuals: the most that one reading adds to its neighbours' spread
_OWN_SHAPE, _OWN_SIZE, _USUAL_SIZE = 0.5, 0.25, 0.25  # shares of a patch's covariance
_BATCH = 100  # colours kriged at a time, which bounds the memory
MEDIAN_SCORE = 1.538  # the median length of a standard normal vector in three dimensions


class Predictor:
    """Leave-one-out predictions from the trusted readings. They are linear in the readings."""

    _colours: Array  # the distinct RGB values
    colour: Indices  # (n,): which of them each reading has
    nearest: Indices  # (colours, neighbours)
    _weights: Array  # (colours, neighbours)
    _variance: Array  # (colours,)

    def __init__(self, rgb: Array, trusted: Mask, previous: "Predictor | None" = None) -> None:
        """`previous`, for the same RGB values, saves work wherever a colour's neighbours have not changed."""
        self.rgb, self.trusted = rgb, trusted
        self._colours, self.colour = (previous._colours, previous.colour) if previous else distinct_rgb(rgb)
        count = len(self._colours)
        self._sum = sparse.csr_array((trusted * 1.0, (self.colour, np.arange(len(rgb)))), shape=(count, len(rgb)))
        self._repeats = self._sum.sum(axis=1)
        self._find_weights(previous)
        starts = np.arange(count + 1) * self.nearest.shape[1]
        self._krige = sparse.csr_array((self._weights.ravel(), self.nearest.ravel(), starts), shape=(count, count))

        # Other readings of the same RGB share in the prediction, but never take all of it: they may be of one smudge.
        self._others = self._repeats[self.colour] - trusted
        variance, others = self._variance[self.colour], self._others
        self._share = np.minimum(others * variance / (others * variance + _NOISE), others / (others + 1))
        self.deviation = np.sqrt(_NOISE + (1 - self._share) ** 2 * variance + self._share**2 * _NOISE / others.clip(1))

    def predict(self, lab: Array) -> Array:
        sums = self._sum @ lab
        from_neighbours = (self._krige @ (sums / self._repeats.clip(1)[:, None]))[self.colour]
        return from_neighbours + self._share[:, None] * (self._from_repeats(lab, sums) - from_neighbours)

    def repeat_error(self, lab: Array) -> Array:
        """Each reading's ΔE76 from the other readings of its RGB value; infinite where there are none."""
        return np.where(self._others > 0, delta_e76(lab, self._from_repeats(lab, self._sum @ lab)), np.inf)

    def _from_repeats(self, lab: Array, sums: Array) -> Array:
        return (sums[self.colour] - lab * self.trusted[:, None]) / self._others.clip(1)[:, None]

    def whitening(self, residuals: Array, usable: Mask) -> Array:
        """(n, 3, 3) matrices that turn residuals into standard scores.

        A printer is harder to predict in some regions and directions than in others (a laser's shadows, the steep
        end of a ramp), so each patch is judged by how its neighbours' residuals are spread.
        """
        scaled = residuals / self.deviation[:, None]
        sizes = np.linalg.norm(scaled, axis=1)
        usual = max(float(np.median(sizes[usable])), 1e-9)
        scaled *= (usable * np.minimum(1, _MOST_SWAY * usual / sizes.clip(1e-9)))[:, None]
        products = np.zeros((len(self._colours), 9))
        np.add.at(products, self.colour, (scaled[:, :, None] * scaled[:, None]).reshape(-1, 9))
        counts = np.bincount(self.colour, usable)
        products /= counts.clip(1)[:, None]
        local = products[self.nearest].sum(axis=1) / (counts[self.nearest] > 0).sum(axis=1).clip(1)[:, None]
        local = local.reshape(-1, 3, 3)
        round_part = _OWN_SIZE * np.trace(local, axis1=1, axis2=2) / 3 + _USUAL_SIZE * (usual / MEDIAN_SCORE) ** 2
        covariance = (_OWN_SHAPE * local + round_part[:, None, None] * np.eye(3))[self.colour]
        covariance = covariance * self.deviation[:, None, None] ** 2 + _LEAST_SPREAD**2 * np.eye(3)
        return np.linalg.inv(np.linalg.cholesky(covariance))

    def _find_weights(self, previous: "Predictor | None") -> None:
        top, bottom = self._colours.max(axis=1), self._colours.min(axis=1)
        points = np.column_stack([self._colours, _CREASE * top, _CREASE * bottom, _GRAY_STEP * (top == bottom)])
        known = np.flatnonzero(self._repeats)
        width = min(NEIGHBOURS, len(known) - 1)
        found = known[KDTree(points[known]).query(points, width + 1)[1]]
        self.nearest = np.sort(np.where(self._repeats[:, None] > 0, found[:, 1:], found[:, :-1]), axis=1)
        self._weights, self._variance = np.zeros(self.nearest.shape), np.zeros(len(points))
        stale = np.ones(len(points), bool)
        if previous and previous.nearest.shape == self.nearest.shape:
            self._weights, self._variance = previous._weights.copy(), previous._variance.copy()
            stale = (previous.nearest != self.nearest).any(axis=1)
        for rows in np.array_split(np.flatnonzero(stale), 1 + stale.sum() // _BATCH):
            self._weights[rows], self._variance[rows] = _kriging(points[self.nearest[rows]] - points[rows, None])


def _kriging(offsets: Array) -> tuple[Array, Array]:
    """Weights that sum to 1, and the variance of the prediction, from (n, k, inputs) offsets of the neighbours."""

    def matern(squares: Array) -> Array:
        return MATERN_5_2.value(np.maximum(squares, 0) / _LENGTH**2)

    products = offsets @ offsets.transpose(0, 2, 1)  # also a linear trend's part of the kernel
    squares = np.einsum("nkk->nk", products)
    among = matern(squares[:, :, None] + squares[:, None] - 2 * products) + products + _NOISE * np.eye(squares.shape[1])
    to_centre = matern(squares)
    simple, constant = np.linalg.solve(among, np.stack([to_centre, np.ones_like(squares)], axis=2)).transpose(2, 0, 1)
    multiplier = (1 - simple.sum(axis=1)) / constant.sum(axis=1)
    weights = simple + multiplier[:, None] * constant
    return weights, np.maximum(1 - (weights * to_centre).sum(axis=1) + multiplier, 0)


def scores(whitening: Array, residuals: Array) -> Array:
    """How many standard deviations each residual amounts to."""
    return np.linalg.norm(np.einsum("nij,nj->ni", whitening, residuals), axis=1)
