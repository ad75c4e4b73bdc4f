"""Choosing among measurement conditions, and pairing the readings of one chart under several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.colour import compress, lab_to_xyz, xyz_to_lab
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.brighteners import UV_SHARES, at_share
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.measurements.sheet import Sheet
from lattreg_cli.measurements.spectra import WAVELENGTHS, Spectra, resampled, with_same_bands

CONDITIONS = ("M1", "M2", "M0", "M3")  # the preferred first
_NO_GLOW = (WAVELENGTHS >= 550) & (WAVELENGTHS <= 700)
_MOST_LIGHTNESS_GAP = 5.0  # L*: two readings of one patch are closer than this, apart from the glow


@dataclass(frozen=True)
class ConditionChoice:
    condition: str | None
    others: tuple[str, ...] = ()  # whose readings are kept too
    in_separate_files: bool = False  # then every file must have a counterpart under each other condition
    notes: tuple[str, ...] = ()


def choose_condition(
    by_file: list[list[Sheet]], asked: str | None, preferred: str | None, may_pair: bool
) -> ConditionChoice:
    """A condition that all files hold, if they state any. With `may_pair`, each file may hold just one of several."""
    stated = [(group[0].file, {name for sheet in group for name in sheet.conditions if name}) for group in by_file]
    held = [(file, conditions) for file, conditions in stated if conditions]
    if not held:
        return ConditionChoice(
            asked, notes=(f"Measurement condition: not stated, and taken as {asked}",) if asked else ()
        )
    listing = ", ".join(f"{file} holds {' and '.join(sorted(conditions))}" for file, conditions in held)
    shared = [name for name in CONDITIONS if all(name in conditions for _, conditions in held)]
    if not (shared or may_pair):
        raise InputError(
            f"readings under different conditions cannot be pooled: {listing}; give files of one condition or, if "
            "they are of one chart, say with --uv how much UV the print will get"
        )
    usable = shared or [name for name in CONDITIONS if any(name in conditions for _, conditions in held)]
    if asked and asked not in usable:
        raise InputError(f"no {asked} readings: {listing}; use --condition {usable[0]}, or measure under {asked}")
    chosen = asked or (preferred if preferred in usable else usable[0])
    others = tuple(sorted(set(usable) - {chosen}))
    note = f"Measurement condition: {chosen}"
    if others:
        note += f" (--condition can pick {' or '.join(others)})"
    return ConditionChoice(chosen, others, not shared, (note,))


def with_other_conditions(
    parts: list[Patches], others: Mapping[str, list[Patches]], uv: float | None, in_separate_files: bool
) -> list[Patches]:
    """Each part with the spectra of the same patches under the other conditions."""
    by_condition: list[dict[str | None, Patches]] = [{part.condition: part} for part in parts]
    for name, candidates in others.items():
        unpaired = list(candidates)
        for part, found in zip(parts, by_condition, strict=True):
            for place, candidate in enumerate(unpaired):
                if (rows := _rows_of(part, candidate)) is not None:
                    found[name] = unpaired.pop(place).take(rows)
                    break
        without_pair = unpaired + [part for part, found in zip(parts, by_condition, strict=True) if name not in found]
        if in_separate_files and without_pair:
            problem = "readings under different conditions cannot be pooled, and no other file has this one's patches"
            raise InputError(f"{problem}; give the same charts under each condition", without_pair[0].files[0])
    if in_separate_files:
        for part, found in zip(parts, by_condition, strict=True):
            for counterpart in found.values():
                _check_same_print(part, counterpart)
    return [_merged(part, found, uv) for part, found in zip(parts, by_condition, strict=True)]


def common_spectra(part: Patches, parts: Sequence[Patches], condition: str | None) -> Spectra | None:
    """The part's spectra under the conditions that all parts have. An unstated condition becomes the chosen one."""

    def named(spectra: Spectra) -> dict[str | None, Array]:
        return {name or condition: values for name, values in spectra.reflectance.items()}

    if not part.spectra:
        return None
    shared = set.intersection(*(set(named(other.spectra)) for other in parts if other.spectra))
    return Spectra(part.spectra.bands, {name: values for name, values in named(part.spectra).items() if name in shared})


def _rows_of(part: Patches, counterpart: Patches) -> Indices | None:
    """For each patch of `part`, its row in `counterpart`, if both list the same RGB values."""
    own, other = np.split(distinct_rgb(np.vstack([part.rgb, counterpart.rgb]))[1], [len(part)])
    if not np.array_equal(np.sort(own), np.sort(other)):
        return None
    rows = np.empty(len(part), dtype=np.intp)
    rows[np.argsort(own, kind="stable")] = np.argsort(other, kind="stable")  # repeats pair up in their order
    return rows


def _check_same_print(part: Patches, counterpart: Patches) -> None:
    """Refuse two files that differ outside the blue. A misread in one would otherwise be taken for fluorescence."""
    if part.spectra and counterpart.spectra:
        first, second = (
            116 * compress(resampled(spectra.bands, next(iter(spectra.reflectance.values())))[:, _NO_GLOW])
            for spectra in (part.spectra, counterpart.spectra)
        )
        gaps = np.abs(first - second).mean(axis=1)
    else:
        gaps = np.abs(part.lab[:, 0] - counterpart.lab[:, 0])
    if "M3" not in (part.condition, counterpart.condition) and len(
        differing := np.flatnonzero(gaps > _MOST_LIGHTNESS_GAP)
    ):
        raise InputError(
            f"{part.files[0]} and {counterpart.files[0]} differ by more than brighteners explain in {len(differing)} "
            f"of their patches, first at {part.label(differing[0])}; measure those again, or give one file alone"
        )


def _merged(part: Patches, by_condition: Mapping[str | None, Patches], uv: float | None) -> Patches:
    if part.spectra:
        several = with_same_bands([counterpart.spectra for counterpart in by_condition.values() if counterpart.spectra])
        reflectance = {name: values for spectra in several[::-1] for name, values in spectra.reflectance.items()}
        return replace(part, spectra=Spectra(several[0].bands, reflectance))
    known = {
        UV_SHARES[name]: lab_to_xyz(counterpart.lab)
        for name, counterpart in by_condition.items()
        if name not in (None, "M3")
    }
    if uv is None or part.condition == "M3" or len(known) < 2 or uv < min(known):
        return part
    return replace(part, lab=xyz_to_lab(at_share(known, uv)), light=replace(part.light, uv=uv))
