"""The relative colorimetric table, Lab→balanced RGB, by lattice regression on dense samples of the printer model.

As in Garcia & Gupta, the nodes minimise the error after interpolation plus a roughness penalty. Here the error is
measured in printed colour, so the minimum is found by descent. Node values run beyond 0-1 and are clipped after
interpolation, which keeps a cell that the gamut's surface cuts linear on its inner side.
"""

from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array, channel_first, invert_symmetric
from lattreg_cli.model.device_table import DeviceTable
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.profiling.gray_balance import GrayBalance
from lattreg_cli.profiling.hue_space import hue_metric, to_hue_space
from lattreg_cli.profiling.lab_grid import neutral_nodes
from lattreg_cli.profiling.misfit import Misfit, Samples
from lattreg_cli.profiling.neutrals import neutral_misfit, neutral_values, start_at_darkest
from lattreg_cli.regression.descent import descend
from lattreg_cli.regression.fit import LatticeFit
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression.multigrid import Linear, ThinPlate
from lattreg_cli.transform.inversion import Nearest

_FIXED = 1e4  # a stiffness that keeps black and white where they start


def fit_colorimetric(model: PrinterModel, gray: GrayBalance, lattice: Lattice, clipped: Nearest) -> LatticeFit:
    """`clipped` is the nearest print of each node."""
    start = gray.from_device(clipped.rgb) + tuning.MAX_OVERSHOOT * np.tanh(clipped.overshoot / tuning.MAX_OVERSHOOT)
    axis = neutral_nodes(lattice)
    start[axis] = neutral_values(model, gray, lattice.axes[0])
    found = channel_first(start)
    with ThreadPoolExecutor(1) as helper:
        cost = TableCost(model, gray, lattice, clipped, helper)
        for _ in range(tuning.DESCENT_ROUNDS):
            found = descend(cost, found, cost.preconditioner(found), tuning.DESCENT_STEPS)
    values = found.T.astype(float)
    values[cost.fixed] = start[cost.fixed]
    values[axis] = start_at_darkest(model, gray, values[axis])
    return LatticeFit(lattice, values)


class TableCost:
    """What the table's (3, m) node values minimise. The largest term is handed to `helper`, to use a second core."""

    def __init__(
        self, model: PrinterModel, gray: GrayBalance, lattice: Lattice, clipped: Nearest, helper: Executor
    ) -> None:
        self.helper, inside = helper, helper.submit(_in_gamut, model, gray, lattice)
        self.others = (_out_of_gamut(model, gray, lattice, clipped), neutral_misfit(model, gray, lattice))
        # The penalty shrinks with the spacing's fourth power. Making up only the third leaves a finer lattice freer.
        side, lightness = lattice.shape[0], lattice.axes[0]
        self.roughness = ThinPlate(side, tuning.SMOOTHING * ((side - 1) / 32) ** 3)
        self.fixed = neutral_nodes(lattice)[(lightness <= model.black_lightness) | (lightness == 100)]
        self.inside = inside.result()

    def __call__(self, values: Array) -> tuple[float, Array]:
        """The cost and its gradient, which is zero for black and white."""
        inside, gradient = self.helper.submit(self.inside, values), self.roughness(values)
        total = float((values * gradient).sum(dtype=float)) / 2
        for misfit, slope in (*(term(values) for term in self.others), inside.result()):
            total += misfit
            gradient += slope
        gradient[:, self.fixed] = 0
        return total, gradient

    def preconditioner(self, values: Array) -> Linear:
        """An approximate inverse of the cost's second derivatives at these values."""
        inside = self.helper.submit(self.inside.curvature, values)
        blocks = sum(term.curvature(values) for term in self.others) + inside.result()
        blocks[..., self.fixed] = _FIXED * np.eye(3)[..., None]
        return self.roughness.approximate_inverse(blocks)


def _in_gamut(model: PrinterModel, gray: GrayBalance, lattice: Lattice) -> Misfit:
    """Samples at the nodes and cell centres of a grid over the cube, each to print as the model says it does.

    A plateau's many samples all ask for the same few colours. At full weight they would drag the table across the
    plateau after differences that are only noise, so they count for little.
    """
    grid = Lattice.unit(3, max(33, 3 * lattice.shape[0] // 4))
    balanced = np.vstack([grid.nodes(), grid.cell_centres()])
    lab, slopes = DeviceTable(model.table).at(channel_first(gray.to_device(balanced)))
    weights = lattice.size / len(balanced) * (1 - tuning.PLATEAU_DISCOUNT * _flatness(slopes))
    return Misfit(Samples(lattice.weights(lab.T), lab.T, balanced, weights), model.table, gray, tuning.TETHER)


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
    weights = (
        tuning.OUTSIDE_WEIGHT * squares / (squares + tuning.OUTSIDE_ONSET**2) / (1 + squares / tuning.OUTSIDE_FADE**2)
    )
    at_nodes = (to_hue_space(model.relative(clipped.rgb)), gray.from_device(clipped.rgb), weights)
    samples = Samples(means, *(means @ values for values in at_nodes))
    metric = hue_metric(to_hue_space(centres[is_outside]), 1, tuning.OUTSIDE_HUE_WEIGHT)
    return Misfit(samples, to_hue_space(model.table), gray, tuning.TETHER, metric)
