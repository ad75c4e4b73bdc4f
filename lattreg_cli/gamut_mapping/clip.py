"""What a profile's colorimetric table prints for any colour, tabulated so that a fit can read it with its slopes."""

from collections.abc import Callable

import numpy as np

from lattreg_cli.arrays import Array, channel_first
from lattreg_cli.gamut_mapping.uniform_space import WHITE, from_compressed, to_uniform, uniform_lightness
from lattreg_cli.model.device_table import DEVICE_LATTICE, DeviceTable

_REACH = 40.0  # along a and b, in the compressed space: a C* of 110, past which printers only clip


class Clip:
    def __init__(self, round_trip: Callable[[Array], Array], black: float) -> None:
        """`round_trip` takes (n, 3) relative Lab to that of its print. `black` is the L* of the darkest gray."""
        self.round_trip, self.black = round_trip, black
        self._low = channel_first(np.array([[uniform_lightness(black), -_REACH, -_REACH]]))
        self._span = channel_first(np.array([[WHITE, _REACH, _REACH]])) - self._low
        nodes = self._low + self._span * channel_first(DEVICE_LATTICE.nodes())
        self._table = DeviceTable(self.exactly(nodes).T)

    def exactly(self, colours: Array) -> Array:
        """The uniform colours printed for (3, n) compressed ones."""
        return to_uniform(self.round_trip(from_compressed(colours)))

    def at(self, colours: Array) -> tuple[Array, Array]:
        """The same from the table, with the (asked, printed, n) derivatives."""
        places = (colours - self._low) / self._span
        inside = places.clip(0, 1)
        printed, slopes = self._table.at(inside)
        slopes *= ((inside == places) / self._span)[:, None]
        return printed, slopes
