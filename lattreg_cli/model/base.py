"""Another profile of a printer, as something to start from."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lattreg_cli.arrays import Array, channel_first
from lattreg_cli.colour import delta_e76, to_absolute, to_relative
from lattreg_cli.icc.container import Profile
from lattreg_cli.model.device_table import DEVICE_LATTICE, DeviceTable
from lattreg_cli.transform.cms import to_lab

_SAME_WHITE = 1.5  # ΔE76
_SAME_BLACK = 4.0  # L*


class PrinterTable:
    """What a printer prints, tabulated."""

    table: Array  # media-relative Lab at the nodes of DEVICE_LATTICE
    paper: Array  # absolute Lab

    @cached_property
    def _reader(self) -> DeviceTable:
        return DeviceTable(self.table, float)

    def relative(self, rgb: Array) -> Array:
        """Media-relative Lab of (n, 3) RGB."""
        return self._reader.at(channel_first(np.asarray(rgb), float).clip(0, 1))[0].T

    def predict(self, rgb: Array) -> Array:
        """Absolute Lab of (n, 3) RGB."""
        return to_absolute(self.relative(rgb), self.paper)

    def is_same_paper(self, other: "PrinterTable") -> bool:
        """Whether the two have much the same white and the same depth of black."""
        same_black = abs(self.table[0, 0] - other.table[0, 0]) < _SAME_BLACK
        return bool(same_black and delta_e76(self.paper, other.paper) < _SAME_WHITE)


@dataclass(frozen=True)
class Base(PrinterTable):
    name: str
    table: Array = field(repr=False)
    paper: Array
    earlier: "Base | None" = field(default=None, repr=False)  # what it was itself built on, if from few patches
    first: "Base | None" = field(default=None, repr=False)  # the first profile of the line of updates that it ends
    other_light: str = ""  # its condition and light, if they are not the new readings' and could not be converted

    @classmethod
    def of(cls, profile: Profile) -> "Base":
        absolute = to_lab(DEVICE_LATTICE.nodes(), profile, "absolute")
        return cls(profile.name, to_relative(absolute, absolute[-1]), absolute[-1])
