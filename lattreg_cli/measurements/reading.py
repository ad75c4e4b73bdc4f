"""From files to patches: choose the condition, join readings to their chart, light them and pool them."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements.assembly import ids_of, patches_of, sheets_of
from lattreg_cli.measurements.columns import LAB, RGB, TARGET
from lattreg_cli.measurements.conditions import CONDITIONS, choose_condition, common_spectra, with_other_conditions
from lattreg_cli.measurements.formats import embedded_tables, read_tables
from lattreg_cli.measurements.gray_steps import lists_patches, with_wedges_rewritten
from lattreg_cli.measurements.lamps import choose_lamp
from lattreg_cli.measurements.light import Light
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.measurements.pooling import pool
from lattreg_cli.measurements.relighting import brightener_notes, choose_light, under_light, with_lighting_notes
from lattreg_cli.measurements.sheet import Sheet, checked_lab
from lattreg_cli.measurements.table import Table, check_size


def read_measurements(
    paths: Sequence[Path],
    *,
    condition: str | None = None,
    illuminant: str | PathLike[str] | None = None,
    uv: float | None = None,
    rgb_scale: float | None = None,
    chart: Path | None = None,
) -> Patches:
    """The readings in one or more files of any supported format. Raises InputError for anything unusable.

    `illuminant` is a CIE name, a colour temperature such as "3000K", or the file of a lamp's spectrum. `uv` says how
    far brighteners glow, from 0 to 1. A profile that is given as readings keeps its own light unless they are given.
    `chart` lends its RGB values where none of the files has any. Its own readings, if it has some, are not used.
    """
    request = _checked(condition, illuminant, uv)
    files = [read_tables(Path(path)) for path in paths]
    if chart and not any(lists_patches(table) for tables in files for table in tables):
        files.append([replace(table, estimated=True) for table in read_tables(chart)])
    return _to_patches(files, *request, rgb_scale)


def relight(
    patches: Patches,
    *,
    condition: str | None = None,
    illuminant: str | PathLike[str] | None = None,
    uv: float | None = None,
) -> Patches:
    """Patches that have been read already, as `read_measurements` gives them with these options."""
    condition, lamp, uv = _checked(condition, illuminant, uv)
    held = list(patches.spectra.reflectance) if patches.spectra else [patches.condition]
    if condition and patches.condition and condition not in held:
        holds = " and ".join(sorted(map(str, held)))
        raise InputError(f"no {condition} readings: the patches hold {holds}; measure under {condition}")
    light = choose_light(patches.light, lamp, uv, bool(condition))
    chosen = condition or patches.condition
    return with_lighting_notes(
        under_light(patches, light, chosen, common_spectra(patches, [patches], chosen), []), patches
    )


def _checked(
    condition: str | None, illuminant: str | PathLike[str] | None, uv: float | None
) -> tuple[str | None, Light | None, float | None]:
    if condition and str(condition).upper() not in CONDITIONS:
        raise InputError(f"the condition is {condition!r}; use one of {', '.join(sorted(CONDITIONS))}")
    if uv is not None and not (isinstance(uv, Real) and 0 <= uv <= 1):
        raise InputError(f"the UV share is {uv!r}; give a number from 0 (no UV) to 1 (as in M1)")
    lamp = choose_lamp(str(illuminant)) if illuminant else None
    return condition.upper() if condition else None, lamp, None if uv is None else float(uv)


def embedded_measurements(profile: Profile) -> Patches:
    return _to_patches([embedded_tables(profile)])


def patches_from_arrays(rgb: ArrayLike, lab: ArrayLike, rgb_scale: float | None) -> Patches:
    """The arrays are read as a table, whose line numbers are their rows, counted from 1."""
    try:
        device, colours = np.asarray(rgb, dtype=float), np.asarray(lab, dtype=float)
    except (TypeError, ValueError):
        raise InputError("the RGB and Lab values must be arrays of numbers, with one row for each patch") from None
    if device.shape != colours.shape or device.shape[1:] != (3,) or not len(device):
        shapes = f"the RGB values have the shape {device.shape} and the Lab values {colours.shape}"
        raise InputError(f"{shapes}; give both as (n, 3), with one row for each patch")
    check_size(len(device), 6, "arrays")
    rows = [list(map(repr, row)) for row in np.hstack([device, colours]).tolist()]
    table = Table("arrays", [*RGB, *LAB], None, rows, list(range(1, len(rows) + 1)))
    return _to_patches([[table]], rgb_scale=rgb_scale)


def read_targets(path: Path) -> Patches:
    """A verification chart, with the colours that were asked for in place of readings."""
    sheet = Sheet(read_tables(path)[0])
    if not (sheet.has_rgb and sheet.columns.has(TARGET)):
        raise InputError("has no Target_L, Target_a and Target_b columns; give the CSV of `chart --verify`", path)
    sheet.check_usable()
    lab = checked_lab(sheet.table, sheet.columns.only(TARGET))
    return Patches(sheet.rgb(lab, 255)[0], lab, ids_of(sheet.origins), tuple(sheet.origins))


def _to_patches(
    files: list[list[Table]],
    condition: str | None = None,
    lamp: Light | None = None,
    uv: float | None = None,
    rgb_scale: float | None = None,
) -> Patches:
    by_file = [sheets_of(tables, source) for source, tables in enumerate(with_wedges_rewritten(files))]
    sheets = [sheet for group in by_file for sheet in group]
    stored_light, stored_condition = _stored_lighting(sheets)
    light = choose_light(stored_light, lamp, uv, bool(condition))
    choice = choose_condition(by_file, condition, stored_condition, may_pair=light.uv is not None or bool(condition))

    parts, unread_notes = patches_of(sheets, {None, choice.condition}, rgb_scale)
    others: dict[str, list[Patches]] = {}
    for name in choice.others:
        try:
            others[name] = patches_of(sheets, {name}, rgb_scale)[0]
        except InputError:
            if light.uv is not None:  # otherwise they would only have been kept for later
                raise
    parts = with_other_conditions(parts, others, light.uv, choice.in_separate_files)

    lit_parts = []
    for part in parts:
        spectra = common_spectra(part, parts, choice.condition)
        lit_parts.append(under_light(part, light, choice.condition, spectra, parts))
    patches = pool(lit_parts)
    notes = [*patches.notes, *unread_notes, *_calibration_notes(sheets)]
    if light.uv is None:
        notes += choice.notes
    return replace(patches, notes=(*notes, *brightener_notes(patches)), unread_notes=tuple(unread_notes))


def _calibration_notes(sheets: list[Sheet]) -> list[str]:
    files = dict.fromkeys(Path(sheet.file).name for sheet in sheets if sheet.table.is_calibrated)
    return [
        f"{file}: the chart went through this file's calibration (CAL) curves, which the profile does not hold; "
        "print through them too, or add them with ArgyllCMS's applycal"
        for file in files
    ]


def _stored_lighting(sheets: list[Sheet]) -> tuple[Light, str | None]:
    """The light and the condition of a profile that is among the files, so that it is built again as it was before."""
    readings = [sheet for sheet in sheets if sheet.has_readings]
    light = next((sheet.light for sheet in readings if sheet.light != Light()), Light())
    of_profiles = [sheet for sheet in readings if sheet.light != Light() or sheet.table.spectra_tag]
    return light, of_profiles[0].condition if of_profiles else None
