"""Curves as the lut16 tables of a black-and-white profile. Each lattice has two nodes a side, and only routes values.

Curves with thousands of entries do the work, so no colour engine can interpolate them coarsely.
"""

from collections.abc import Callable

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.icc.lut import GAMUT_RANGE, IDENTITY_CURVES, LAB_CURVE_ENTRIES, Lut16, decode_lab, encode_lab

_CURVE = np.linspace(0, 1, 255 * 16 + 1)  # puts every 8-bit level on an entry
_CORNERS = np.moveaxis(np.indices((2, 2, 2)), 0, -1).astype(float)
# How a driver is taken to turn stray colour into gray. These are Rec. 601's weights; no profile here sends colour.
_LUMA = np.array([0.299, 0.587, 0.114])


def forward_table(lab_of: Callable[[Array], Array], channels: int) -> bytes:
    """A2B. `lab_of` gives (n, 3) media-relative Lab for n levels."""
    levels = np.array([0.0, 1.0]) if channels == 1 else _CORNERS @ _LUMA
    nodes = np.repeat(levels[..., None], 3, axis=-1)
    return Lut16(IDENTITY_CURVES[:, :channels], nodes, encode_lab(lab_of(_CURVE))).encode()


def inverse_table(level_of: Callable[[Array], Array], channels: int) -> bytes:
    """B2A. `level_of` gives the level for each L* of the connection space; a* and b* are ignored."""
    input_curves = _lab_entries().clip(0, 100) / 100
    nodes = np.repeat(_CORNERS[..., :1], channels, axis=-1)
    return Lut16(input_curves, nodes, np.repeat(level_of(100 * _CURVE)[:, None], channels, axis=1)).encode()


def gamut_table(printable: Array) -> bytes:
    """gamt: zero within the box that holds these (n, 3) Lab values, and rising outside it."""
    lab = _lab_entries()
    outside = np.maximum(printable.min(axis=0) - lab, lab - printable.max(axis=0)) - tuning.GAMT_MARGIN
    nodes = _CORNERS.max(axis=-1, keepdims=True)
    return Lut16(outside / GAMUT_RANGE, nodes, IDENTITY_CURVES[:, :1]).encode()


def _lab_entries() -> Array:
    return decode_lab(np.linspace(np.zeros(3), np.ones(3), LAB_CURVE_ENTRIES))
