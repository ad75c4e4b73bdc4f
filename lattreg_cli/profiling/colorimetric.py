"""The relative colorimetric table, Lab→balanced RGB, by lattice regression on dense samples of the printer model.

As in Garcia & Gupta, the nodes minimise the error after interpolation plus a roughness penalty. Here the error is
measured in printed colour, so the minimum is found by descent. Node values run beyond 0-1 and are clipped after
interpolation, which keeps a cell that the gamut's surface cuts linear on its inner side.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import numpy as np
from scipy import sparse

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.profiling.gray_balance import GrayBalance
from lattreg_cli.profiling.hue_space import hue_metric, to_hue_space
from lattreg_cli.profiling.lab_grid import neutral_nodes
from lattreg_cli.profiling.misfit import Misfit, Samples
from lattreg_cli.profiling.neutrals import neutral_misfit, neutral_values, start_at_darkest
from lattreg_cli.regression.descent import descend
from lattreg_cli.regression.fit import LatticeFit
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression.penalties import thin_plate
from lattreg_cli.regression.solver import Multigrid
from lattreg_cli.transform.inversion import Nearest

_FIXED = 1e4  # a stiffness that keeps black and white where they start


def fit_colorimetric(model: PrinterModel, gray: GrayBalance, lattice: Lattice, clipped: Nearest) -> LatticeFit:
    """`clipped` is the nearest print of each node."""
    inside, outside = _in_gamut(model, gray, lattice), _out_of_gamut(model, gray, lattice, clipped)
    neutral = neutral_misfit(model, gray, lattice)
    # The penalty shrinks with the fourth power of the spacing. Making up only the third leaves a finer lattice freer.
    smoothing = tuning.SMOOTHING * ((lattice.shape[0] - 1) / 32) ** 3
    roughness = (smoothing * lattice.size * thin_plate(lattice)).astype(np.float32)

    start = gray.from_device(clipped.rgb) + tuning.MAX_OVERSHOOT * np.tanh(clipped.overshoot / tuning.MAX_OVERSHOOT)
    axis, lightness = neutral_nodes(lattice), lattice.axes[0]
    start[axis] = neutral_values(model, gray, lightness)
    ends = axis[(lightness <= model.black_lightness) | (lightness == 100)]

    def cost(values: Array) -> tuple[float, Array]:
        inner, bend = pool.submit(inside, values), roughness @ values
        terms = [((values * bend).sum(dtype=float) / 2, bend), outside(values), neutral(values), inner.result()]
        gradient = reduce(np.add, (slope for _, slope in terms))
        gradient[ends] = 0
        return sum(value for value, _ in terms), gradient

    # The preconditioner has the penalty's curvature exactly, and the samples' lumped onto the nodes.
    stiffness = (
        inside.node_weights() + 2 * neutral.node_weights() + tuning.OUTSIDE_HUE_WEIGHT**2 / 2 * outside.node_weights()
    )
    stiffness[ends] = _FIXED
    precondition = Multigrid(roughness + sparse.diags_array(stiffness), lattice.shape)
    with ThreadPoolExecutor(1) as pool:
        values = descend(cost, start.astype(np.float32), precondition, tuning.DESCENT_STEPS).astype(float)
    values[ends] = start[ends]
    values[axis] = start_at_darkest(model, gray, values[axis])
    return LatticeFit(lattice, values)


def _in_gamut(model: PrinterModel, gray: GrayBalance, lattice: Lattice) -> Misfit:
    """Samples at the nodes and cell centres of a grid over the cube, each to print as the model says it does."""
    grid = Lattice.unit(3, max(33, 3 * lattice.shape[0] // 4))
    balanced = np.vstack([grid.nodes(), grid.cell_centres()])
    lab = model.relative(gray.to_device(balanced))
    weights = np.full(len(lab), lattice.size / len(lab))
    return Misfit(Samples(lattice.weights(lab), lab, balanced, weights), model.table, gray, tuning.TETHER)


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
