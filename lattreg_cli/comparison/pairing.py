"""The colours on which two subjects can be compared."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.comparison.subject import FEWEST_FOR_INKS, Subject
from lattreg_cli.cube import distinct_rgb, quasi_random_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import Patches
from lattreg_cli.measurements.patches import SAME_CHART
from lattreg_cli.quality.fairness import nearest_rgb
from lattreg_cli.transform.cms import is_monochrome

# "patches": two readings of each patch. "profile": a profile's predictions against readings. "model": the same, by a
# model fitted to one set of readings. "profiles": two profiles' predictions.
PairingMethod = Literal["patches", "profile", "model", "profiles"]

_ENOUGH_TO_MODEL = 200  # a reference with so many colours is modelled even if the other has more, which may be faulty
_COLOUR_PROBES = 1000
_GRAY_PROBES = 52


@dataclass(frozen=True)
class Pairing:
    """Two absolute Lab values for each RGB."""

    method: PairingMethod
    rgb: Array
    reference_lab: Array
    other_lab: Array
    patches: Patches | None = None  # the readings that the rows stand for, which give them their names
    modelled: Subject | None = None  # the subject whose colours are predicted, where the other's are read

    @cached_property
    def de76(self) -> Array:
        return delta_e76(self.reference_lab, self.other_lab)

    @property
    def model_error(self) -> float:
        return self.modelled.model_error if self.modelled else 0.0

    def swapped(self) -> "Pairing":
        return replace(self, reference_lab=self.other_lab, other_lab=self.reference_lab)


def pair(reference: Subject, other: Subject) -> Pairing:
    first, second = reference.readings, other.readings
    if first and second:
        return _pair_readings(reference, first, other, second)
    if second:
        return _predicted(reference, second)
    if first:
        return _predicted(other, first).swapped()
    rgb = _probes(reference, other)
    return Pairing("profiles", rgb, reference.model.predict(rgb), other.model.predict(rgb))


def _probes(*subjects: Subject) -> Array:
    if any(subject.profile and is_monochrome(subject.profile) for subject in subjects):
        return np.linspace([1.0] * 3, [0.0] * 3, _GRAY_PROBES)
    return np.vstack([np.ones(3), np.zeros(3), quasi_random_rgb(_COLOUR_PROBES - 2)])


def _predicted(modelled: Subject, readings: Patches) -> Pairing:
    method: PairingMethod = "profile" if modelled.profile else "model"
    return Pairing(method, readings.rgb, modelled.model.predict(readings.rgb), readings.lab, readings, modelled)


def _pair_readings(reference: Subject, first: Patches, other: Subject, second: Patches) -> Pairing:
    first_colours, second_colours = distinct_rgb(first.rgb)[0], distinct_rgb(second.rgb)[0]
    shared = int(nearest_rgb(second_colours, first_colours)[1].sum())
    if shared >= SAME_CHART * min(len(first_colours), len(second_colours)):
        return _patch_by_patch(first, second)
    is_large_enough = len(first_colours) >= min(len(second_colours), _ENOUGH_TO_MODEL)
    if reference.can_predict(second) and (is_large_enough or not other.can_predict(first)):
        return _predicted(reference, second)
    if other.can_predict(first):
        return _predicted(other, first).swapped()
    raise InputError(
        f"has other patches than {reference.name}, and a comparison through a model needs {FEWEST_FOR_INKS} or more "
        "colours of all hues in one of them; print the same chart both times, or compare each with a profile",
        other.name,
    )


def _patch_by_patch(first: Patches, second: Patches) -> Pairing:
    """Where an RGB value is on the chart several times, its copies are paired in the order of their IDs."""
    colours, first_colour = distinct_rgb(first.rgb)
    second_colour, is_shared = nearest_rgb(second.rgb, colours)
    first_copies, second_copies = defaultdict(list), defaultdict(list)
    for row in _in_order_of_ids(first):
        first_copies[first_colour[row]].append(row)
    for row in _in_order_of_ids(second):
        if is_shared[row]:
            second_copies[second_colour[row]].append(row)

    partner_of = {}
    for colour, rows in second_copies.items():
        partners = first_copies[colour]
        for copy, row in enumerate(rows):
            partner_of[row] = partners[copy % len(partners)]
    rows = sorted(partner_of)
    shared = second.take(rows)
    return Pairing("patches", shared.rgb, first.lab[[partner_of[row] for row in rows]], shared.lab, shared)


def _in_order_of_ids(patches: Patches) -> list[int]:
    return sorted(range(len(patches)), key=lambda row: (len(patches.ids[row]), patches.ids[row]))
