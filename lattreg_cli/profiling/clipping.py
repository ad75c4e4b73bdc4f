"""Where colours that cannot be printed go: to the nearest printable colour, with hue counting most."""

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.model.device_table import DeviceTable
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.profiling.hue_space import hue_metric, to_hue_space
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.transform.inversion import Nearest, nearest_print


def clip_to_gamut(model: PrinterModel, lab: Array) -> Nearest:
    """The nearest print of (n, 3) relative colours. Distances are in the hue space, and about zero in the gamut."""
    targets, seeds = to_hue_space(lab), Lattice.unit(3, tuning.CLIP_SEEDS).nodes()
    weights = np.array([1, tuning.CLIP_CHROMA_WEIGHT, tuning.CLIP_CHROMA_WEIGHT])
    start = seeds[scipy.spatial.KDTree(to_hue_space(model.relative(seeds)) * weights).query(targets * weights)[1]]
    metric = hue_metric(targets, tuning.CLIP_CHROMA_WEIGHT, tuning.CLIP_HUE_WEIGHT)
    return nearest_print(DeviceTable(to_hue_space(model.table)).at, targets, start, tuning.CLIP_STEPS, metric)


def signed_distance(clipped: Nearest) -> Array:
    """About how far, in ΔE, each colour is past the edge of what counts as printable; negative inside it."""
    depth = 100 * np.minimum(clipped.rgb, 1 - clipped.rgb).min(axis=1)  # a channel spans some 100 ΔE
    return clipped.distance - depth - tuning.GAMT_MARGIN
