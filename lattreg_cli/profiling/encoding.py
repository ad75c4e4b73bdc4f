"""The fitted objects as ICC lut16 tables."""

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.icc.lut import GAMUT_RANGE, IDENTITY_CURVES, LAB_CURVE_ENTRIES, Lut16, decode_lab, encode_lab
from lattreg_cli.model.device_table import DEVICE_LATTICE
from lattreg_cli.profiling.gray_balance import GrayBalance
from lattreg_cli.regression.fit import LatticeFit
from lattreg_cli.regression.lattice import Lattice

_DEVICE_CURVE_ENTRIES = 3 * 1365 + 1  # puts balanced values 0 and 1 exactly on entries
# ArgyllCMS's applycal writes its calibration into the entries that a curve already has, so two would not do.
_RGB_CURVE_ENTRIES = 1285 + 1  # 1285 divides 65535, so every entry is exact
_STORED_RANGE = (-1.0, 2.0)  # the balanced values that a node can hold


def forward_table(lab: Array) -> bytes:
    """A2B, from Lab at the nodes of DEVICE_LATTICE."""
    identity = np.linspace([0.0] * 3, [1.0] * 3, _RGB_CURVE_ENTRIES)
    return Lut16(identity, encode_lab(lab).reshape(*DEVICE_LATTICE.shape, 3), IDENTITY_CURVES).encode()


def inverse_table(fit: LatticeFit, gray: GrayBalance) -> bytes:
    """B2A. Its output curves clip the balanced values to 0-1 and then apply the gray balance."""
    low, high = _STORED_RANGE
    curves = gray.to_device(np.linspace([low] * 3, [high] * 3, _DEVICE_CURVE_ENTRIES))
    nodes = (fit.values - low) / (high - low)
    return Lut16(_lab_curves(fit.lattice), nodes.reshape(*fit.lattice.shape, 3), curves).encode()


def decode_inverse_table(table: Lut16) -> tuple[LatticeFit, GrayBalance]:
    """What `inverse_table` was given, to the precision that the table keeps."""
    low, high = _STORED_RANGE
    lab = decode_lab(np.linspace([0.0] * 3, [1.0] * 3, len(table.input_curves)))
    positions = np.linspace(0, 1, len(table.nodes))
    axes = []
    for curve, values in zip(table.input_curves.T, lab.T, strict=True):
        steps = np.flatnonzero(np.diff(curve, prepend=curve[0]))  # the curve is flat beyond the end nodes
        rising = slice(steps.min() - 1, steps.max() + 1)
        axes.append(np.interp(positions, curve[rising], values[rising]))
    balanced = np.linspace(low, high, len(table.output_curves)).round(9)
    gray = GrayBalance(table.output_curves[(balanced >= 0) & (balanced <= 1)])
    return LatticeFit(Lattice(tuple(axes)), low + (high - low) * table.nodes.reshape(-1, 3)), gray


def gamut_table(lattice: Lattice, signed_distance: Array) -> bytes:
    """gamt. Nodes hold a signed distance and the output curve zeroes its inner half, so the edge falls inside cells."""
    nodes = 0.5 + signed_distance / (2 * GAMUT_RANGE)
    curve = np.linspace(-1, 1, 257).clip(0)[:, None]
    return Lut16(_lab_curves(lattice), nodes.reshape(*lattice.shape, 1), curve).encode()


def _lab_curves(lattice: Lattice) -> Array:
    """Input curves that take Lab codes to positions along the lattice's uneven axes."""
    lab = decode_lab(np.linspace([0.0] * 3, [1.0] * 3, LAB_CURVE_ENTRIES))
    positions = np.linspace(0, 1, lattice.shape[0])
    return np.column_stack([np.interp(lab[:, k], axis, positions) for k, axis in enumerate(lattice.axes)])
