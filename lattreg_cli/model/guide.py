"""A first idea of a printer's colours, from which a fit learns which way an ink moves each of them."""

from typing import NamedTuple

import numpy as np

from lattreg_cli.arrays import Array, channel_first
from lattreg_cli.model.device_table import SIDE, DeviceTable

_FINE_BLUR, _BROAD_BLUR = 1.2, 3.5  # in nodes


class Guidance(NamedTuple):
    """A guide's values at n points."""

    rgb: Array
    lab: Array
    shape: Array  # the guide's curvature: `lab` after the fine blur, less `lab` after the broad one
    slopes: Array  # (n, colour, channel): the derivatives of `lab` in RGB, after the fine blur


class Guide:
    def __init__(self, table: Array) -> None:
        """`table` is absolute Lab at the nodes of DEVICE_LATTICE."""
        self.paper = table[-1]
        fine, broad = (_blurred(table.reshape(SIDE, SIDE, SIDE, 3), width) for width in (_FINE_BLUR, _BROAD_BLUR))
        slopes = np.gradient(fine, 1 / (SIDE - 1), axis=(0, 1, 2))
        self._tables = [each.reshape(-1, 3) for each in (table, fine - broad, *slopes)]
        self._readers = [DeviceTable(each, float) for each in self._tables]

    def at(self, rgb: Array) -> Guidance:
        places = channel_first(rgb, float).clip(0, 1)
        return _guidance(rgb, [reader.at(places)[0].T for reader in self._readers])

    def at_nodes(self, rgb: Array, nodes: np.ndarray) -> Guidance:
        """The same for these nodes of DEVICE_LATTICE, which lie at `rgb`, without interpolating."""
        return _guidance(rgb, [table[nodes] for table in self._tables])


def _guidance(rgb: Array, values: list[Array]) -> Guidance:
    return Guidance(rgb, values[0], values[1], np.stack(values[2:], axis=2))


def _blurred(cube: Array, width: float) -> Array:
    """A Gaussian blur, `width` nodes wide. Point reflection continues the cube, which keeps its faces' slopes."""
    reach = int(3 * width) + 1
    continued = np.pad(np.eye(SIDE), [(reach, reach), (0, 0)], "reflect", reflect_type="odd")
    weights = np.exp(-0.5 * ((np.arange(-reach, SIDE + reach) - np.arange(SIDE)[:, None]) / width) ** 2)
    along_one = (weights / weights.sum(axis=1, keepdims=True)) @ continued
    return np.einsum("ri,gj,bk,ijkc->rgbc", along_one, along_one, along_one, cube, optimize=True)
