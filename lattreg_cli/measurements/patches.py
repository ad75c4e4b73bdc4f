"""What every measurement reader returns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lattreg_cli.arrays import Array

MAX_PATCHES = 20_000
WHITE_FLOOR = 0.99  # 253 of 255: below it the driver lays down ink


class Location(NamedTuple):
    """Where a patch is on the printed chart. All three count from 1."""

    page: int
    strip: int
    position: int  # along the strip


class Origin(NamedTuple):
    """Where a reading came from, so that the user can find it again."""

    file: str
    row: int  # from 1, after the header
    line: int | None = None
    id: str = ""  # the file's own patch ID, if it has one
    name: str = ""  # as printed on the chart, such as "B7"
    location: Location | None = None


@dataclass(frozen=True)
class Patches:
    """One entry for each reading: a patch that was read twice is here twice."""

    rgb: Array  # (n, 3), 0-1
    lab: Array  # (n, 3), as measured: absolute, D50
    ids: tuple[str, ...]  # the file's patch IDs, or row numbers where it has none
    origins: tuple[Origin, ...] = ()  # one for each patch, or none at all for patches made in memory
    notes: tuple[str, ...] = ()  # lines for the summary: scales, condition, what was joined or pooled
    condition: str | None = None  # M0 to M3, where the file says
    illuminant: str = "D50"  # the viewing light; for any other, `lab` has been adapted to D50

    def __len__(self) -> int:
        return len(self.rgb)

    @property
    def is_white(self) -> NDArray[np.bool_]:
        """Which patches are bare paper."""
        return self.rgb.min(axis=1) >= WHITE_FLOOR

    @property
    def locations(self) -> tuple[Location | None, ...]:
        return tuple(self.origin(index).location for index in range(len(self)))

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(origin.file for origin in self.origins))

    def origin(self, index: int) -> Origin:
        return self.origins[index] if self.origins else Origin("", index + 1, id=self.ids[index])

    def label(self, index: int) -> str:
        """How a message names one patch: "patch 17 (B7)", or "row 17" where the file has no IDs."""
        origin = self.origin(index)
        label = f"patch {origin.id}" if origin.id else f"row {origin.row}"
        return f"{label} ({origin.name})" if origin.name not in ("", origin.id) else label

    def take(self, indices: Iterable[int]) -> "Patches":
        chosen = [int(index) for index in indices]
        return replace(
            self,
            rgb=self.rgb[chosen],
            lab=self.lab[chosen],
            ids=tuple(self.ids[index] for index in chosen),
            origins=tuple(self.origin(index) for index in chosen),
        )
