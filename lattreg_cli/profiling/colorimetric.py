"""The relative colorimetric table, Lab→balanced RGB, by lattice regression on dense samples of the printer model.

As in Garcia & Gupta, the nodes minimise the error after interpolation plus a roughness penalty. Here the error is
measured in printed colour, so the minimum is found by descent. Node values run beyond 0-1 and are clipped after
interpolation, which keeps a cell that the gamut's surface cuts linear on its inner side.
"""

from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lattreg_cli import tuning
from lattreg_cli.arrays import Array, Mask, channel_first, invert_symmetric
from lattreg_cli.model.device_table import DeviceTable
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.profiling.gray_balance import GrayBalance, Neutrals
from lattreg_cli.profiling.hue_space import hue_metric, to_hue_space
from lattreg_cli.profiling.lab_grid import neutral_nodes
from lattreg_cli.regression.descent import descend
from lattreg_cli.regression.fit import LatticeFit
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression.multigrid import Linear, ThinPlate
from lattreg_cli.transform.inversion import Metric, Nearest

_FIXED = 1e4  # a stiffness that keeps the neutral nodes where they start
_UNIT = 100.0  # colours are taken in hundreds of ΔE, which puts them on the scale of the balanced values
_FROM_TRIANGLE = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])  # a symmetric matrix, from its upper triangle


@dataclass(frozen=True)
class Samples:
    interpolation: sparse.csr_array  # (n, m), from the lattice's nodes
    colours: Array  # (n, 3): what each sample should print as
    balanced: Array  # (n, 3): values that print about that
    weights: Array  # (n,)


class Misfit:
    """Half the weighted sum of the samples' squared colour errors, as a function of the lattice's node values."""

    def __init__(
        self, samples: Samples, colours: Array, gray: GrayBalance, tether: float, metric: Metric = lambda error: error
    ) -> None:
        """`colours` is the printer's table, in the same space as the samples' colours. `metric` must be symmetric.

        `tether` weighs the error in the values themselves, which settles them where the printer has a plateau.
        """
        self.table, self.metric, self.tether = DeviceTable(colours / _UNIT), metric, tether
        self.curves = channel_first(gray.curves)
        self.curve_steps = np.pad(np.diff(self.curves), ((0, 0), (0, 1)), "edge")
        self.interpolation = samples.interpolation.astype(np.float32)
        self.wanted, self.balanced = channel_first(samples.colours / _UNIT), channel_first(samples.balanced)
        self.weights = samples.weights.astype(np.float32)

    def __call__(self, values: Array) -> tuple[float, Array]:
        """The misfit of (3, m) node values, and its gradient."""
        given = self._interpolate(values)
        clipped = given.clip(0, 1)
        rgb, curve_slopes = self._through_curves(clipped)
        colours, slopes = self.table.at(rgb)
        error = colours - self.wanted
        pull = self.metric(self.metric(error))
        drift = clipped - self.balanced
        excess = np.where(self._is_drawn_back(given), given - clipped, 0)
        squares = (error * pull + self.tether * drift * drift + excess * excess).sum(axis=0)
        by_clipped = (slopes * pull).sum(axis=1) * curve_slopes + self.tether * drift
        gradient = np.where(given == clipped, by_clipped, excess)
        return float((self.weights * squares).sum(dtype=float)) / 2, self._to_nodes(gradient)

    def curvature(self, values: Array) -> Array:
        """Gauss-Newton's second derivatives, lumped into a (3, 3, m) block for each node.

        They are small along a plateau and in a clipped channel, so the descent can take long steps there.
        """
        given = self._interpolate(values)
        rgb, curve_slopes = self._through_curves(given.clip(0, 1))
        curve_slopes[(given < 0) | (given > 1)] *= tuning.CLIPPED_SLOPE
        slopes = self.metric(self.table.at(rgb)[1]) * curve_slopes[:, None]
        blocks = np.einsum("ckn,dkn->cdn", slopes, slopes)
        blocks[range(3), range(3)] += self.tether + self._is_drawn_back(given)
        return self._to_nodes(blocks[np.triu_indices(3)])[_FROM_TRIANGLE]

    def _is_drawn_back(self, given: Array) -> Mask:
        """Which values lie beyond 0-1 though their sample is inside it. Clipping hides their error from the misfit."""
        return ((given < 0) & (self.balanced > 1e-6)) | ((given > 1) & (self.balanced < 1 - 1e-6))

    def _interpolate(self, values: Array) -> Array:
        return np.array([self.interpolation @ channel for channel in values])

    def _to_nodes(self, rows: Array) -> Array:
        return np.array([row @ self.interpolation for row in self.weights * rows])

    def _through_curves(self, balanced: Array) -> tuple[Array, Array]:
        levels = self.curves.shape[1]
        position = balanced * (levels - 1)
        below = np.floor(position)
        entry = below.astype(np.intp) + levels * np.arange(3)[:, None]
        steps = self.curve_steps.take(entry)
        return self.curves.take(entry) + (position - below) * steps, steps * (levels - 1)


def fit_colorimetric(neutrals: Neutrals, lattice: Lattice, clipped: Nearest) -> LatticeFit:
    """`clipped` is the nearest print of each node."""
    overshoot = tuning.MAX_OVERSHOOT * np.tanh(clipped.overshoot / tuning.MAX_OVERSHOOT)
    start = neutrals.gray.from_device(clipped.rgb) + overshoot
    start[neutral_nodes(lattice)] = neutrals.values(lattice.axes[0])
    found = channel_first(start)
    with ThreadPoolExecutor(1) as helper:
        cost = TableCost(neutrals.model, neutrals.gray, lattice, clipped, helper)
        for _ in range(tuning.DESCENT_ROUNDS):
            found = descend(cost, found, cost.preconditioner(found), tuning.DESCENT_STEPS)
    values = found.T.astype(float)
    values[cost.fixed] = start[cost.fixed]
    return LatticeFit(lattice, values)


class TableCost:
    """What the table's (3, m) node values minimise. The largest term is handed to `helper`, to use a second core."""

    def __init__(
        self, model: PrinterModel, gray: GrayBalance, lattice: Lattice, clipped: Nearest, helper: Executor
    ) -> None:
        self.helper, inside = helper, helper.submit(_in_gamut, model, gray, lattice)
        self.outside = _out_of_gamut(model, gray, lattice, clipped)
        self.inside, flatness = inside.result()
        self.fixed, side = neutral_nodes(lattice), lattice.shape[0]
        # Squared second differences shrink with the spacing's fourth power. Scaling by the third eases fine grids.
        smoothing = tuning.SMOOTHING * ((side - 1) / 32) ** 3
        extra = np.interp(flatness, [tuning.FLAT_PRINTER_FROM, tuning.FLAT_PRINTER_FULL], [1, tuning.FLAT_SMOOTHING])
        self.roughness = ThinPlate(side, smoothing * float(extra))

    def __call__(self, values: Array) -> tuple[float, Array]:
        """The cost and its gradient, which is zero on the neutral axis."""
        inside, gradient = self.helper.submit(self.inside, values), self.roughness(values)
        total = float((values * gradient).sum(dtype=float)) / 2
        for misfit, slope in (self.outside(values), inside.result()):
            total += misfit
            gradient += slope
        gradient[:, self.fixed] = 0
        return total, gradient

    def preconditioner(self, values: Array) -> Linear:
        """An approximate inverse of the cost's second derivatives at these values."""
        inside = self.helper.submit(self.inside.curvature, values)
        blocks = self.outside.curvature(values) + inside.result()
        blocks[..., self.fixed] = _FIXED * np.eye(3)[..., None]
        return self.roughness.approximate_inverse(blocks)


def _in_gamut(model: PrinterModel, gray: GrayBalance, lattice: Lattice) -> tuple[Misfit, float]:
    """Samples at the nodes and cell centres of a grid over the cube, each to print as the model says it does.

    A plateau's many samples all ask for the same few colours. At full weight they would drag the table across the
    plateau after differences that are only noise, so they count for little. Their mean flatness is returned too.
    """
    grid = Lattice.unit(3, max(33, 3 * lattice.shape[0] // 4))
    balanced = np.vstack([grid.nodes(), grid.cell_centres()])
    lab, slopes = DeviceTable(model.table).at(channel_first(gray.to_device(balanced)))
    flatness = _flatness(slopes)
    weights = lattice.size / len(balanced) * (1 - tuning.PLATEAU_DISCOUNT * flatness)
    weights *= tuning.SURFACE_WEIGHT ** ((balanced == 0) | (balanced == 1)).sum(axis=1)
    samples = Samples(lattice.weights(lab.T), lab.T, balanced, weights)
    return Misfit(samples, model.table, gray, tuning.TETHER), float(flatness.mean())


def _flatness(slopes: Array) -> Array:
    """Near 1 where some change of RGB leaves the colour almost as it was, and near 0 where every change shows."""
    normal = np.einsum("ckn,dkn->cdn", slopes, slopes) + np.eye(3, dtype=slopes.dtype)[..., None]
    least_square = 1 / invert_symmetric(normal).trace()  # about the square of the least singular value
    return tuning.PLATEAU_SLOPE**2 / (tuning.PLATEAU_SLOPE**2 + least_square)


def _out_of_gamut(model: PrinterModel, gray: GrayBalance, lattice: Lattice, clipped: Nearest) -> Misfit:
    """A sample in the centre of each cell that is wholly outside, to print as the mean of its corners' clips."""
    centres = lattice.cell_centres()
    means = lattice.weights(centres)
    is_outside = means @ (clipped.distance < tuning.OUTSIDE_MARGIN) == 0
    means = means[is_outside]
    squares = clipped.distance**2
    onset, fade = squares / (squares + tuning.OUTSIDE_ONSET**2), 1 / (1 + squares / tuning.OUTSIDE_FADE**2)
    weights = tuning.OUTSIDE_WEIGHT * onset * fade
    at_nodes = (to_hue_space(model.relative(clipped.rgb)), gray.from_device(clipped.rgb), weights)
    samples = Samples(means, *(means @ values for values in at_nodes))
    metric = hue_metric(to_hue_space(centres[is_outside]), 1, tuning.OUTSIDE_HUE_WEIGHT)
    return Misfit(samples, to_hue_space(model.table), gray, tuning.TETHER, metric)
