"""Another profile of a printer, as something to start from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lattreg_cli.arrays import Array, channel_first
from lattreg_cli.colour import delta_e76, to_absolute, to_relative
from lattreg_cli.icc.container import Profile
from lattreg_cli.model.device_table import DEVICE_LATTICE, DeviceTable
from lattreg_cli.transform.cms import to_lab

_SAME_WHITE = 1.5  # ΔE76
_SAME_BLACK = 4.0  # L*
_SAME_PATCH = 0.03  # in device units: a patch this near to another tells nearly as much about it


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

    def has_same_white(self, other: "PrinterTable") -> bool:
        return bool(delta_e76(self.paper, other.paper) < _SAME_WHITE)

    def is_same_paper(self, other: "PrinterTable") -> bool:
        """Whether the two have much the same white and the same depth of black."""
        return self.has_same_white(other) and bool(abs(self.table[0, 0] - other.table[0, 0]) < _SAME_BLACK)


@dataclass(frozen=True)
class HeldOutShifts:
    """How a profile's colour at each of its own patches would move if that patch had been left out.

    A profile is more accurate at its own patches than between them. New readings of those patches would therefore
    flatter it, and these shifts take that advantage away.
    """

    rgb: Array = field(default_factory=lambda: np.empty((0, 3)))
    shifts: Array = field(default_factory=lambda: np.empty((0, 3)))  # Lab

    def at(self, rgb: Array) -> Array:
        """The shifts at (n, 3) RGB, which are zero away from the profile's patches."""
        from scipy.spatial import KDTree  # slow to import

        nearest = KDTree(self.rgb).query(rgb, distance_upper_bound=_SAME_PATCH)[1]
        return np.vstack([self.shifts, np.zeros(3)])[nearest]  # the tree gives the index len(self.rgb) for "none"


@dataclass(frozen=True)
class Base(PrinterTable):
    name: str
    table: Array = field(repr=False)
    paper: Array
    earlier: "Base | None" = field(default=None, repr=False)  # what it was itself built on, if from few patches
    first: "Base | None" = field(default=None, repr=False)  # the first profile of the line of updates that it ends
    other_light: str = ""  # its condition and light, if they are not the new readings' and could not be converted
    is_own: bool = False  # whether lattreg made it, so that it can start a line of updates
    held_out: HeldOutShifts = field(default_factory=HeldOutShifts, repr=False)

    @classmethod
    def of(cls, profile: Profile) -> "Base":
        absolute = to_lab(DEVICE_LATTICE.nodes(), profile, "absolute")
        return cls(profile.name, to_relative(absolute, absolute[-1]), absolute[-1])

    def shifted(self, change: Array) -> "Base":
        """The base and the profiles that it holds, with a change of absolute Lab at each node of DEVICE_LATTICE."""
        absolute = to_absolute(self.table, self.paper) + change
        return replace(
            self,
            table=to_relative(absolute, absolute[-1]),
            paper=absolute[-1],
            earlier=self.earlier and self.earlier.shifted(change),
            first=self.first and self.first.shifted(change),
        )
