"""Another profile of a printer, as something to start from."""

from dataclasses import dataclass, field
from functools import cached_property

from lattreg_cli.arrays import Array
from lattreg_cli.color import to_absolute
from lattreg_cli.icc.container import Profile
from lattreg_cli.model.device_table import DEVICE_LATTICE, DeviceTable, channel_first
from lattreg_cli.transform.cms import to_lab


@dataclass(frozen=True)
class Base:
    name: str
    table: Array = field(repr=False)  # media-relative Lab at the nodes of DEVICE_LATTICE
    paper: Array  # absolute Lab

    @classmethod
    def of(cls, profile: Profile) -> "Base":
        nodes = DEVICE_LATTICE.nodes()
        return cls(profile.name, to_lab(nodes, profile), to_lab(nodes[-1:], profile, "absolute")[0])

    @cached_property
    def _reader(self) -> DeviceTable:
        return DeviceTable(self.table, float)

    def relative(self, rgb: Array) -> Array:
        """Media-relative Lab of (n, 3) RGB."""
        return self._reader.at(channel_first(rgb, float).clip(0, 1))[0].T

    def predict(self, rgb: Array) -> Array:
        return to_absolute(self.relative(rgb), self.paper)
