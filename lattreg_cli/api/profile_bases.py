"""The base profiles of a build: which of those offered are used, and what is known of each."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from pathlib import Path

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli.api.arguments import ProfileLike, as_list, is_path, listed_profiles, printer_profile
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches, embedded_measurements
from lattreg_cli.model import tuning
from lattreg_cli.model.base import Base, HeldOutShifts
from lattreg_cli.model.estimate import Observations
from lattreg_cli.model.printer import PrinterModel, fit_printer_model
from lattreg_cli.model.storage import MODEL_TAG, as_base, stored_base
from lattreg_cli.profiling.base_light import lit_like_readings
from lattreg_cli.profiling.settings import SETTINGS_TAG, ProfileSettings, embedded_settings
from lattreg_cli.quality.fairness import SAME_READING
from lattreg_cli.transform.cms import is_monochrome, to_lab
from lattreg_cli.transform.spaces import files_of
from lattreg_cli.transform.viewing_light import in_its_light

MOST_MIXED = 12  # bases; of more, only those nearest to the readings are held in memory
_OTHER_SURFACE = 8.0  # L* of black: a fading ink moves it less between updates, and matte against glossy paper more


@dataclass(frozen=True)
class LoadedBases:
    used: Sequence[Base] = ()
    passed_over: Sequence[str] = ()  # the names of those that were too far from the readings
    remarks: Sequence[str] = ()  # on those that were damaged

    @classmethod
    def stored_in(cls, earlier: Profile | None, readings: Patches) -> "LoadedBases":
        """A profile that is built again from its own readings keeps its base."""
        if not earlier or not (base := stored_base(earlier)):
            return cls()
        settings = embedded_settings(earlier) or ProfileSettings()
        base = _with_first_named(replace(base, name=" and ".join(settings.bases)), settings)
        return cls([lit_like_readings(base, embedded_measurements(earlier), readings)])

    @property
    def file_names(self) -> tuple[str, ...]:
        return tuple(Path(base.name).name for base in self.used)

    def first_of_line(self, model: PrinterModel) -> Base | None:
        """The first profile of the line of updates that `model` continues, if it continues one."""
        for index in np.argsort(model.base_weights)[::-1]:
            base = self.used[index]
            if base.first and not base.is_own:  # the stored base of a profile that is built again
                return base.first
            has_like_black = abs(model.table[0, 0] - base.table[0, 0]) < _OTHER_SURFACE
            if base.is_own and not base.other_light and model.has_same_white(base) and has_like_black:
                return base.first or base
        return None


class OfferedBases:
    """What `--base` names. The profiles are read one at a time, since a folder may hold hundreds."""

    def __init__(self, given: ProfileLike | Iterable[ProfileLike] | None) -> None:
        items = as_list(given)
        self._named = [item for item in items if not (is_path(item) and Path(item).is_dir())]
        self._all = listed_profiles(items, with_damaged=True)
        self._damaged: list[InputError] = []
        for item in self._named:
            _colour_printer(item)  # a wrong file is refused before any long work

    def __bool__(self) -> bool:
        return bool(self._all)

    @property
    def files(self) -> list[Path]:
        held = [printer_profile(item) for item in self._all if not is_path(item)]
        return [*map(Path, filter(is_path, self._all)), *files_of(*held)]  # type: ignore[arg-type]

    @cached_property
    def own(self) -> Profile | None:
        """The first lattreg profile that was named itself, and not by its folder. An update takes its settings."""
        return next((each for each in map(printer_profile, self._named) if SETTINGS_TAG in each.tags), None)

    def load(self, readings: Patches) -> LoadedBases:
        """The bases that are worth mixing, in the light of the readings. A damaged one in a folder is skipped."""
        seen = Observations.of(readings.rgb, readings.lab)[0].spread_out(tuning.MIXING_PATCHES)
        ranked = []
        for place, item in enumerate(self._all):
            with self._skipping_damage(item):
                profile = _colour_printer(item)
                is_own = self.own is not None and profile.name == self.own.name
                ranked.append((0.0 if is_own else _distance(profile, seen), place, profile.name))
        used: dict[int, Base] = {}
        passed_over = []
        for _, place, name in sorted(ranked):
            if len(used) == MOST_MIXED:
                passed_over.append(name)
                continue
            with self._skipping_damage(self._all[place]):
                used[place] = _loaded(printer_profile(self._all[place]), readings)
        if not used:
            raise self._damaged[0]
        return LoadedBases([used[place] for place in sorted(used)], passed_over, self.skipped)

    def sample(self) -> list[Profile]:
        """As many as a build would mix, from all through the list, for use before there are any readings."""
        stride = max(1, ceil(len(self._all) / MOST_MIXED))
        profiles = []
        for item in self._all[::stride]:
            with self._skipping_damage(item):
                profiles.append(_colour_printer(item))
        if self._damaged and not profiles:
            raise self._damaged[0]
        return profiles

    @property
    def skipped(self) -> tuple[str, ...]:
        """A sentence for each damaged profile that has been met so far."""
        return tuple(
            f"The base {Path(error.file or '').name} was skipped: it {error.message}." for error in self._damaged
        )

    @contextmanager
    def _skipping_damage(self, item: ProfileLike) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if any(item is named for named in self._named):
                raise
            self._damaged.append(InputError(error.message, str(item)))


def _colour_printer(given: ProfileLike) -> Profile:
    profile = printer_profile(given)
    if is_monochrome(profile):
        raise InputError("is a black-and-white profile, and a base must be a colour one; name another", profile.name)
    return profile


def _distance(profile: Profile, seen: Observations) -> float:
    """The median ΔE76 from the readings, relative to each paper. The first of `seen` is white."""
    return float(np.median(delta_e76(to_lab(seen.rgb, profile), to_relative(seen.lab, seen.lab[0]))))


def _loaded(profile: Profile, readings: Patches) -> Base:
    lit = in_its_light(profile)
    base, own_readings = as_base(lit.profile), lit.training
    if settings := embedded_settings(profile):
        base = _with_first_named(replace(base, is_own=True), settings)
    if own_readings is None:
        return base
    if MODEL_TAG not in profile.tags and _repeats(readings, own_readings):
        model = fit_printer_model(own_readings.rgb, own_readings.lab)
        shifts = model.held_out_shifts().shifts + model.predict(model.rgb) - base.predict(model.rgb)
        base = replace(base, held_out=HeldOutShifts(model.rgb, shifts))
    return lit_like_readings(base, own_readings, readings)


def _repeats(readings: Patches, earlier: Patches) -> bool:
    """Whether many of the readings are the very ones in `earlier`."""
    distances = scipy.spatial.KDTree(earlier.lab).query(readings.lab)[0]
    return bool((distances < SAME_READING).mean() > 0.25)


def _with_first_named(base: Base, settings: ProfileSettings) -> Base:
    name = settings.first_of_line or " and ".join(settings.bases)
    return replace(base, first=base.first and replace(base.first, name=name))
