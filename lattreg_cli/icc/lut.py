"""lut16Type (ICC.1 10.10): input curves, a lattice, output curves. It is legal in both v2 and v4."""

import struct
from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.icc.tags import fixed_point

# lut16 keeps the v2 Lab encoding in every version: L* = 100 is 0xFF00 and a* = b* = 0 is 0x8000.
_LAB_OFFSET = np.array([0.0, 128.0, 128.0])
_LAB_SPAN = 65535 / np.array([652.8, 256.0, 256.0])
IDENTITY_CURVES = np.array([[0.0] * 3, [1.0] * 3])
GAMUT_RANGE = 32.0  # ΔE either side of the gamut's surface that `gamt` can hold
LAB_CURVE_ENTRIES = 257 * 15 + 1  # puts L* = 100 exactly on an entry
_HEAD = struct.Struct(">4s4xBBBx36sHH")


def encode_lab(lab: Array) -> Array:
    """Lab as the table's 0-1 code."""
    return (lab + _LAB_OFFSET) / _LAB_SPAN


def decode_lab(code: Array) -> Array:
    return code * _LAB_SPAN - _LAB_OFFSET


@dataclass(frozen=True)
class Lut16:
    """All values are on 0-1. Curves are sampled evenly, with 2 to 4096 entries."""

    input_curves: Array  # (entries, inputs)
    nodes: Array  # (grid, ..., grid, outputs)
    output_curves: Array  # (entries, outputs)

    def encode(self) -> bytes:
        (input_entries, inputs), (output_entries, outputs) = self.input_curves.shape, self.output_curves.shape
        identity = fixed_point(np.eye(3))
        head = _HEAD.pack(b"mft2", inputs, outputs, len(self.nodes), identity, input_entries, output_entries)
        values = np.concatenate([self.input_curves.T.ravel(), self.nodes.ravel(), self.output_curves.T.ravel()])
        return head + np.rint(values.clip(0, 1) * 65535).astype(">u2").tobytes()


def decode_lut16(tag: bytes, name: str) -> Lut16:
    """The table in a tag of the profile called `name`."""
    if tag[:4] != b"mft2" or len(tag) < _HEAD.size:
        raise InputError("does not hold this table as lut16; use a profile made by `lattreg profile`", name)
    _, inputs, outputs, grid, _, input_entries, output_entries = _HEAD.unpack_from(tag)
    sizes = [inputs * input_entries, grid**inputs * outputs, outputs * output_entries]
    if min(grid, input_entries, output_entries) < 2 or 0 in sizes or len(tag) < _HEAD.size + 2 * sum(sizes):
        raise InputError("has a damaged lut16 table; copy or build the profile again", name)
    values = np.frombuffer(tag, ">u2", sum(sizes), _HEAD.size) / 65535
    first, nodes, last = np.split(values, np.cumsum(sizes[:2]))
    return Lut16(first.reshape(inputs, -1).T, nodes.reshape(*[grid] * inputs, outputs), last.reshape(outputs, -1).T)
