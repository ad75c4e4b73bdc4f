"""The published method: the Lab→RGB lattice is fitted straight to the patches."""

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.profiling.gray_balance import GrayBalance
from lattreg_cli.profiling.lab_grid import neutral_nodes
from lattreg_cli.profiling.settings import ProfileSettings
from lattreg_cli.regression.fit import LatticeFit
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression.selection import fit_selected
from lattreg_cli.transform.inversion import Nearest


def fit_published(lattice: Lattice, lab: Array, balanced: Array, settings: ProfileSettings) -> tuple[LatticeFit, Array]:
    """The fit of the patches' gray-balanced RGB to their relative Lab, and each patch's RGB as held out of it."""
    # Repeats of a patch differ in Lab by noise alone, so they are known by their RGB.
    chosen = fit_selected(lattice, lab, balanced, settings.bias, settings.penalty, settings.select, groups=balanced)
    return chosen.fit, chosen.held_out


def complete_table(fit: LatticeFit, model: PrinterModel, gray: GrayBalance, clipped: Nearest) -> LatticeFit:
    """Add what a profile needs and the publication leaves open: colours that cannot be printed, black and white."""
    used = fit.lattice.weights(model.table).sum(axis=0) > 0
    beyond = ~used & (clipped.distance > 1)
    values = np.where(beyond[:, None], gray.from_device(clipped.rgb), fit.values)
    axis = neutral_nodes(fit.lattice)
    values[axis[fit.lattice.axes[0] <= model.black_lightness]], values[axis[-1]] = 0, 1
    return LatticeFit(fit.lattice, values)
