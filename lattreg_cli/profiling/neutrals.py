"""The table's neutral axis, where the eye forgives least: grays must print neutral, and never reverse."""

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.model.device_table import DeviceTable
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.profiling.gray_balance import GrayBalance
from lattreg_cli.profiling.misfit import Misfit, Samples
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.transform.inversion import nearest_print

_SAMPLES_PER_CELL = 8


def neutral_values(model: PrinterModel, gray: GrayBalance, lightness: Array) -> Array:
    """(n, 3) balanced values for neutrals of these L*: full ink up to the printer's black, and none at white."""
    level = np.interp(lightness, [model.black_lightness, 100], [0, 1])[:, None] * np.ones(3)
    table, targets = DeviceTable(model.table), np.outer(lightness, [1, 0, 0])
    found = nearest_print(table.at, targets, gray.to_device(level), tuning.NEUTRAL_STEPS)
    return np.where((level > 0) & (level < 1), gray.from_device(found.rgb), level)


def neutral_misfit(model: PrinterModel, gray: GrayBalance, lattice: Lattice) -> Misfit:
    nodes = lattice.axes[0][lattice.axes[0] >= model.black_lightness]
    lightness = np.interp(np.arange(0, len(nodes) - 1, 1 / _SAMPLES_PER_CELL), np.arange(len(nodes)), nodes)
    lab, weights = np.outer(lightness, [1, 0, 0]), np.full(len(lightness), tuning.NEUTRAL_WEIGHT / _SAMPLES_PER_CELL)
    samples = Samples(lattice.weights(lab), lab, neutral_values(model, gray, lightness), weights)
    metric = np.array([[tuning.NEUTRAL_LIGHTNESS_WEIGHT], [1], [1]], dtype=np.float32)
    return Misfit(samples, model.table, gray, tuning.NEUTRAL_TETHER, lambda differences: metric * differences)


def start_at_darkest(model: PrinterModel, gray: GrayBalance, neutrals: Array) -> Array:
    """The neutral nodes' values, from black up, with any dip cut off.

    Some printers are darker a little short of full ink than at it. Black then goes to the bottom of the dip.
    """
    nodes = Lattice((np.arange(len(neutrals), dtype=float),))
    places = np.arange(0, len(neutrals) - 1, 1 / 32)
    path = nodes.interpolate(neutrals, places[:, None])
    darkest = model.relative(gray.to_device(path))[:, 0].argmin()
    return np.where(nodes.nodes() <= places[darkest], path[darkest], neutrals)
