"""From files to patches: choose the condition, join readings to their chart, light them and pool them."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements.columns import LAB, RGB, TARGET
from lattreg_cli.measurements.conditions import CONDITIONS, choose_condition, common_spectra, with_other_conditions
from lattreg_cli.measurements.dates import stated_date
from lattreg_cli.measurements.formats import embedded_tables, read_tables
from lattreg_cli.measurements.gray_steps import with_wedges_rewritten
from lattreg_cli.measurements.joining import Join, fits, join
from lattreg_cli.measurements.lamps import choose_lamp
from lattreg_cli.measurements.light import Light
from lattreg_cli.measurements.patches import PADDING_ID, Origin, Patches
from lattreg_cli.measurements.pooling import pool
from lattreg_cli.measurements.relighting import choose_light, glow_notes, relit, renoted
from lattreg_cli.measurements.sheet import Sheet, checked_lab
from lattreg_cli.measurements.table import Table, check_size

_MOSTLY = 0.8  # of a chart's RGB values: if so many are among the readings, it is their chart
_MOST_NAMED = 20  # patches without a reading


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
    if chart and not any(Sheet(table).has_rgb for tables in files for table in tables):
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
    light, chosen = choose_light(patches.light, lamp, uv, bool(condition)), condition or patches.condition
    return renoted(relit(patches, light, chosen, common_spectra(patches, [patches], chosen), []), patches)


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
    return Patches(sheet.rgb(lab, 255)[0], lab, _ids(sheet.origins), tuple(sheet.origins))


def _to_patches(
    files: list[list[Table]],
    condition: str | None = None,
    lamp: Light | None = None,
    uv: float | None = None,
    rgb_scale: float | None = None,
) -> Patches:
    by_file = [_sheets(tables, source) for source, tables in enumerate(with_wedges_rewritten(files))]
    sheets = [sheet for group in by_file for sheet in group]
    lit = [sheet for sheet in sheets if sheet.has_readings and (sheet.light != Light() or sheet.table.spectra_tag)]
    light = choose_light(
        next((sheet.light for sheet in lit if sheet.light != Light()), Light()), lamp, uv, bool(condition)
    )
    own = lit[0].condition if lit else None  # a profile is built again from the condition that it was built from
    choice = choose_condition(by_file, condition, own, may_pair=light.uv is not None or bool(condition))

    parts, notes = _parts(sheets, {None, choice.condition}, rgb_scale)
    others: dict[str, list[Patches]] = {}
    for name in choice.others:
        try:
            others[name] = _parts(sheets, {name}, rgb_scale)[0]
        except InputError:
            if light.uv is not None:  # otherwise they would only have been kept for later
                raise
    parts = with_other_conditions(parts, others, light.uv, choice.apart)
    patches = pool(
        [relit(part, light, choice.condition, common_spectra(part, parts, choice.condition), parts) for part in parts]
    )
    condition_notes = choice.notes if light.uv is None else ()
    return replace(patches, notes=(*patches.notes, *notes, *condition_notes, *glow_notes(patches)))


def _parts(
    sheets: list[Sheet], conditions: set[str | None], rgb_scale: float | None
) -> tuple[list[Patches], list[str]]:
    """The readings of each sheet that has one of the conditions, and notes of the patches that were not read."""
    chosen = [sheet for sheet in sheets if not sheet.has_readings or sheet.conditions & conditions]
    joins = join(chosen)
    parts = [_joined(joined, rgb_scale) for joined in joins]
    notes = []
    for chart in chosen:
        if chart.has_rgb:
            notes += _unread(chart, joins, parts, rgb_scale)
    if calibrated := next((sheet for sheet in chosen if sheet.table.is_calibrated), None):
        notes.append(
            f"{Path(calibrated.file).name}: the chart went through this file's calibration (CAL) curves, which the "
            "profile does not hold; print through them too, or add them with ArgyllCMS's applycal"
        )
    return parts, notes


def _sheets(tables: list[Table], source: int) -> list[Sheet]:
    """The tables of one file that list patches."""
    sheets = [Sheet(table, source) for table in tables]
    useful = [sheet for sheet in sheets if sheet.has_rgb or sheet.has_readings]
    if whole := [sheet for sheet in useful if sheet.has_rgb and sheet.has_readings]:
        # Beside a whole table, others are extras (a light's spectrum, a linearization) unless they read it again.
        useful = [s for s in useful if s in whole or (s.has_readings and any(fits(chart, s) for chart in whole))]
    for sheet in useful or sheets:
        sheet.check_usable()
    if not useful:
        problem = "has neither RGB values nor Lab, XYZ or spectral readings; export the measurements with both"
        raise InputError(problem, tables[0].file, tables[0].header_line)
    return [part for sheet in useful for part in sheet.by_condition()]


def _joined(joined: Join, rgb_scale: float | None) -> Patches:
    """The readings, as they were measured, with their RGB values."""
    chart, readings, _, key, renumbered = joined
    rows = joined.read_rows
    lab, lab_note = readings.lab
    rgb, rgb_note = chart.rgb(lab, rgb_scale)
    origins = []
    for own_row, row in zip(readings.read_rows, rows, strict=True):
        own = readings.origins[own_row]
        first, second = (chart.origins[row], own) if renumbered else (own, chart.origins[row])
        names = first.id or second.id, first.name or second.name, first.location or second.location
        origins.append(Origin(own.file, own.row, own.line, *names))
    source = f" (from {Path(chart.file).name}, joined by {key})" if chart.source != readings.source else ""
    note = f"{Path(readings.file).name}: {rgb_note}{source}; {lab_note}"
    patches = Patches(
        rgb[rows],
        lab,
        _ids(origins),
        tuple(origins),
        (note,),
        readings.condition,
        readings.light,
        readings.spectra,
        stated_date(readings.table),
    )
    readings.check_paper(lab[patches.is_white])
    return patches


def _ids(origins: Sequence[Origin]) -> tuple[str, ...]:
    return tuple(origin.id or str(origin.row) for origin in origins)


def _unread(chart: Sheet, joins: list[Join], parts: list[Patches], rgb_scale: float | None) -> list[str]:
    """A note of the chart's patches that no file has a reading of. A chart with no readings at all is an error."""
    own = [joined for joined in joins if joined.chart is chart]
    if not own and chart.has_readings:  # it supplies the blank rows of another file
        return []
    read = {row for joined in own for row in joined.read_rows}
    unread = [row for row, origin in enumerate(chart.origins) if row not in read and origin.id != PADDING_ID]
    # Other files may list the same patches, with RGB values of their own.
    others = [part for joined, part in zip(joins, parts, strict=True) if joined.chart is not chart]
    if unread and others:
        listed = chart.rgb(np.concatenate([part.lab for part in parts]), rgb_scale)[0]
        is_supplied = _is_among(listed, np.concatenate([part.rgb for part in others]))
        if not own and is_supplied.mean() > _MOSTLY:
            return []
        unread = [row for row in unread if not is_supplied[row]]
    if not own:
        reason = "its XYZ values are estimates" if chart.table.estimated else "it has no Lab, XYZ or spectra"
        raise InputError(
            f"is a chart without readings ({reason}); print and measure it, then give the file of readings, "
            "together with this one if that has no RGB values",
            chart.file,
        )
    if not unread:
        return []
    names = ", ".join(chart.origins[row].label for row in unread[:_MOST_NAMED])
    if len(unread) > _MOST_NAMED:
        names += f" and {len(unread) - _MOST_NAMED} more"
    return [f"{Path(chart.file).name}: no reading for {len(unread)} of its patches, which are left out: {names}"]


def _is_among(rgb: Array, others: Array) -> Mask:
    patch = distinct_rgb(np.vstack([rgb, others]))[1]
    return np.isin(patch[: len(rgb)], patch[len(rgb) :])
