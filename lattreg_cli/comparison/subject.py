"""One of the things that are compared: a profile, or the readings of one print."""

import datetime
import struct
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches
from lattreg_cli.model.base import Base, PrinterTable
from lattreg_cli.model.printer import PrinterModel, fit_printer_model
from lattreg_cli.model.storage import stored_model
from lattreg_cli.monochrome.wedge import is_wedge, shortcoming
from lattreg_cli.quality.fairness import has_all_hues
from lattreg_cli.quality.traits import density
from lattreg_cli.transform.viewing_light import LitProfile

FEWEST_FOR_INKS = 14  # from which the inks can be told apart; a strip of 20 may repeat its white and its black
_ENOUGH_FOR_SLOPES = 400  # patches


@dataclass(frozen=True)
class Subject:
    name: str
    date: datetime.date | None
    profile: Profile | None = field(repr=False)
    # The print's readings. Of a profile, those that it was built from, if it holds them: they tell its light.
    patches: Patches | None = field(repr=False)

    @classmethod
    def of_readings(cls, name: str, patches: Patches) -> "Subject":
        return cls(name, patches.measured_on, None, patches)

    @classmethod
    def of_profile(cls, lit: LitProfile, created: datetime.date | None) -> "Subject":
        return cls(lit.profile.name, created, lit.profile, lit.training)

    @property
    def readings(self) -> Patches | None:
        """None for a profile."""
        return None if self.profile else self.patches

    @property
    def has_model(self) -> bool:
        return self.readings is None or tells_inks_apart(self.readings.rgb)

    def can_predict(self, others: Patches) -> bool:
        """Whether `model` holds for these patches. A gray wedge's holds for other grays."""
        if self.has_model:
            return True
        assert self.patches
        return is_wedge(self.patches) and is_wedge(others) and not shortcoming(self.patches)

    @cached_property
    def model(self) -> PrinterTable:
        """What it prints for any RGB."""
        if self.profile:
            return Base.of(self.profile)
        assert self.patches
        return fit_printer_model(self.patches.rgb, self.patches.lab)

    @cached_property
    def model_for_slopes(self) -> PrinterTable:
        """A quicker model of a large chart, which is enough to show which way each ink moves each colour."""
        if self.readings is None or len(self.readings) <= _ENOUGH_FOR_SLOPES:
            return self.model
        rows = np.random.default_rng(0).choice(len(self.readings), _ENOUGH_FOR_SLOPES, replace=False)
        rows = np.union1d(rows, np.flatnonzero(self.readings.is_white | self.readings.is_black))
        return fit_printer_model(self.readings.rgb[rows], self.readings.lab[rows])

    @cached_property
    def model_error(self) -> float:
        """The mean ΔE76 by which `model` misses a new reading. Another maker's profile does not say, and gives 0."""
        fitted = stored_model(self.profile) if self.profile else self.model
        return float(fitted.held_out_spread.mean()) if isinstance(fitted, PrinterModel) else 0.0

    @property
    def paper_white(self) -> Array | None:
        if self.readings is None:
            return self.model.paper
        return _median_of(self.readings.lab, self.readings.is_white)

    @property
    def dmax(self) -> float | None:
        if self.readings is None:
            return density(self.model.predict(np.zeros((1, 3)))[0])
        black = _median_of(self.readings.lab, self.readings.is_black)
        return None if black is None else density(black)


def tells_inks_apart(rgb: Array) -> bool:
    colours = distinct_rgb(rgb)[0]
    return len(colours) >= FEWEST_FOR_INKS and has_all_hues(colours)


def creation_date(profile: Profile) -> datetime.datetime | None:
    """From the header (ICC.1 7.2.8). Some makers leave it as zeros."""
    with suppress(ValueError):
        return datetime.datetime(*struct.unpack_from(">6H", profile.data, 24))
    return None


def _median_of(lab: Array, rows: Mask) -> Array | None:
    return np.median(lab[rows], axis=0) if rows.any() else None
