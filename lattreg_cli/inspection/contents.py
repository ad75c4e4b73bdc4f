"""What a profile holds beside its tables: its readings, its settings and the findings of its build."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from lattreg_cli.colour import D50
from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding
from lattreg_cli.icc.container import Profile
from lattreg_cli.icc.tags import decode_numbers
from lattreg_cli.measurements import embedded_measurements
from lattreg_cli.measurements.formats import embedded_tables
from lattreg_cli.measurements.sheet import Sheet
from lattreg_cli.profiling.record import embedded_record
from lattreg_cli.profiling.settings import SETTINGS_TAG, ProfileSettings, embedded_settings

_READINGS_TAGS = {"targ", "CxF ", "CIED"}
_SAME_WHITE = 0.002  # in XYZ

Part = TypeVar("Part")


@dataclass(frozen=True)
class Embedded:
    """Whatever the profile lacks is None."""

    patches: int | None = None
    condition: str | None = None
    light: str | None = None
    lighting: str | None = None  # the condition and the light in one phrase
    settings: ProfileSettings | None = None
    findings: tuple[Finding, ...] = ()
    unreadable: tuple[str, ...] = ()  # why something that is there could not be read


def embedded_in(profile: Profile) -> Embedded:
    """A part that is damaged is reported, and does not hide the rest."""
    unreadable = []

    def read(part: Callable[[Profile], Part]) -> Part | None:
        try:
            return part(profile)
        except InputError as error:
            unreadable.append(str(error))
            return None

    readings = read(_own_readings if SETTINGS_TAG in profile.tags else _makers_readings) or Embedded()
    settings = read(embedded_settings)
    record = read(embedded_record)
    findings = record.findings if record else ()
    return replace(readings, settings=settings, findings=findings, unreadable=tuple(unreadable))


def _own_readings(profile: Profile) -> Embedded:
    patches = embedded_measurements(profile)
    return Embedded(len(patches), patches.condition, patches.illuminant, patches.lighting)


def _makers_readings(profile: Profile) -> Embedded:
    """They are only counted: working out their colours would double the time, and would not tell the maker's light."""
    tables = embedded_tables(profile) if _READINGS_TAGS & profile.tags.keys() else []
    counts: Counter[str | None] = Counter()
    for table in tables:
        for sheet in Sheet(table).by_condition():
            if sheet.has_readings:
                counts[sheet.condition] += len(sheet)
    condition = " and ".join(sorted(name for name in counts if name))
    light = _adapted_from(profile)

    phrases = []
    if condition:
        phrases.append(f"{condition} readings")
    if light:
        phrases.append(f"for {light}")
    return Embedded(max(counts.values(), default=None), condition or None, light or "D50", ", ".join(phrases) or None)


def _adapted_from(profile: Profile) -> str | None:
    """Other makers record a viewing light only through `chad`, the matrix that takes its white to D50."""
    matrix = decode_numbers(profile.tags.get("chad", b""), 9)
    if matrix is None or np.linalg.matrix_rank(matrix.reshape(3, 3)) < 3:
        return None
    white = np.linalg.solve(matrix.reshape(3, 3), D50)
    if np.abs(white - D50).max() < _SAME_WHITE or white.min() <= 0:
        return None
    x, y, _ = white / white.sum()
    return f"a light of x {x:.3f}, y {y:.3f}"
