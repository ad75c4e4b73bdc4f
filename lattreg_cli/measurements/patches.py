"""What every measurement reader returns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.measurements.brighteners import UV_SHARES
from lattreg_cli.measurements.light import Light
from lattreg_cli.measurements.spectra import Spectra

MAX_PATCHES = 20_000
WHITE_FLOOR = 0.99  # 253 of 255: below it the driver lays down ink
SAME_CHART = 0.8  # two lists of patches are of one chart if the larger has this share of the smaller's RGB values
PADDING_ID = "0"  # Argyll fills up a chart's last strip with patches that all have this ID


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

    @property
    def label(self) -> str:
        """How a message names the patch: "patch 17 (B7)", or "row 17" where the file has no IDs."""
        label = f"patch {self.id}" if self.id else f"row {self.row}"
        return f"{label} ({self.name})" if self.name not in ("", self.id) else label


@dataclass(frozen=True, repr=False)
class Patches:
    """One entry for each reading: a patch that was read twice is here twice.

    Change the readings only through `take`, `reordered` and `corrected`, which keep Lab and spectra in step.
    """

    rgb: Array  # (n, 3), 0-1
    lab: Array  # (n, 3), as measured: absolute, D50
    ids: tuple[str, ...]  # the file's patch IDs, or row numbers where it has none
    origins: tuple[Origin, ...] = ()  # one for each patch, or none at all for patches made in memory
    notes: tuple[str, ...] = ()  # lines for the summary: scales, condition, what was joined or pooled
    condition: str | None = None  # M0 to M3, where the file says
    light: Light = Light()  # noqa: RUF009  # the viewing light; for any but D50, `lab` has been adapted to D50
    spectra: Spectra | None = None  # where every reading has one
    measured_on: date | None = None  # where the file says
    unread_notes: tuple[str, ...] = ()  # those of `notes` that name patches without a reading

    @staticmethod
    def from_arrays(rgb: ArrayLike, lab: ArrayLike, rgb_scale: float | None = None) -> "Patches":
        """Patches from (n, 3) RGB on 0-1, 0-100, 0-255 or 0-65535 and (n, 3) D50 Lab, checked as a file's are."""
        from lattreg_cli.measurements.reading import patches_from_arrays

        return patches_from_arrays(rgb, lab, rgb_scale)

    def __repr__(self) -> str:
        return f"<{len(self)} patches: {self.lighting}>"

    def __len__(self) -> int:
        return len(self.rgb)

    @property
    def is_white(self) -> Mask:
        """Which patches are bare paper."""
        return self.rgb.min(axis=1) >= WHITE_FLOOR

    @property
    def is_black(self) -> Mask:
        return self.rgb.max(axis=1) <= 1 - WHITE_FLOOR

    @property
    def is_padding(self) -> Mask:
        """Which patches only fill up the last strip of an Argyll chart."""
        return np.array([self.origin(index).id == PADDING_ID for index in range(len(self))], dtype=bool)

    @property
    def illuminant(self) -> str:
        return self.light.name

    @property
    def uv_share(self) -> float | None:
        """How far brighteners glow in `lab`, from 0 to 1, where that is known."""
        if self.light.uv is not None:
            return self.light.uv
        return UV_SHARES[self.condition] if self.condition else None

    @property
    def conditions_used(self) -> tuple[str | None, ...]:
        """The conditions that `lab` comes from. A UV share may draw on two, but polarized M3 mixes with no other."""
        if self.light.uv is None or not self.spectra or self.condition == "M3":
            return (self.condition,)
        held = sorted((name for name in self.spectra.reflectance if name != "M3"), key=str)
        exact = [name for name in held if UV_SHARES[name] == self.light.uv]
        return tuple(exact or (["M1", "M2"] if {"M1", "M2"} <= set(held) else held))

    @property
    def lighting(self) -> str:
        """The measurement condition and the viewing light in a few words, such as "M2 readings, for D50 light"."""
        used = " and ".join(filter(None, self.conditions_used))
        readings = f"{used} readings" if used else "condition not stated"
        light = f"the light in {self.illuminant}" if self.light.measured else f"{self.illuminant} light"
        if self.light.uv is None:
            return f"{readings}, for {light}"
        uv = f"a UV share of {self.light.uv:g}" if self.light.uv else "no UV"
        return f"{readings}, for {light} with {uv}"

    def lit_like(self, other: "Patches") -> bool:
        """Whether the two can be compared: nothing shows that their light, glow or polarization differs."""
        glows = {
            (patches.uv_share, patches.condition == "M3") for patches in (self, other) if patches.uv_share is not None
        }
        return self.light.lamp == other.light.lamp and len(glows) < 2

    @property
    def locations(self) -> tuple[Location | None, ...]:
        return tuple(self.origin(index).location for index in range(len(self)))

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(origin.file for origin in self.origins))

    def origin(self, index: int) -> Origin:
        return self.origins[index] if self.origins else Origin("", index + 1, id=self.ids[index])

    def label(self, index: int) -> str:
        return self.origin(index).label

    def take(self, indices: Iterable[int]) -> "Patches":
        """These patches alone, each with its own reading."""
        chosen = [int(index) for index in indices]
        return replace(
            self.reordered(chosen),
            rgb=self.rgb[chosen],
            ids=tuple(self.ids[index] for index in chosen),
            origins=tuple(self.origin(index) for index in chosen),
        )

    def reordered(self, source: Iterable[int]) -> "Patches":
        """Patch i gets the reading of patch `source[i]`. The RGB values, IDs and origins stay where they are."""
        rows = [int(index) for index in source]
        return replace(self, lab=self.lab[rows], spectra=self.spectra and self.spectra.take(rows))

    def corrected(self, lab: Array) -> "Patches":
        """The patches with a print fault taken out of their Lab.

        The spectra stay as measured. A later change of light keeps the difference between the two, and so the
        correction.
        """
        if lab.shape != self.lab.shape:
            raise ValueError(f"expected Lab of shape {self.lab.shape}, not {lab.shape}")
        return replace(self, lab=lab)
