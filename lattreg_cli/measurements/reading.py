"""From files to patches: choose the condition, join readings to their chart, and pool them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lattreg_cli.cube import distinct_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements.columns import LAB, RGB, TARGET
from lattreg_cli.measurements.formats import embedded_tables, read_tables
from lattreg_cli.measurements.joining import find_chart, fits, match_rows
from lattreg_cli.measurements.patches import PADDING_ID, Origin, Patches
from lattreg_cli.measurements.pooling import pool
from lattreg_cli.measurements.sheet import Sheet
from lattreg_cli.measurements.spectra import illuminant_name
from lattreg_cli.measurements.table import Table, check_size

CONDITIONS = ("M1", "M2", "M0", "M3")  # the preferred first


def read_measurements(
    paths: Sequence[Path],
    *,
    condition: str | None = None,
    illuminant: str | None = None,
    uv: float | None = None,
    rgb_scale: float | None = None,
    chart: Path | None = None,
) -> Patches:
    """The readings in one or more files of any supported format. Raises InputError for anything unusable.

    `chart` lends its RGB values where none of the files has any. Its own readings, if it has some, are not used.
    """
    if uv is not None:
        raise InputError("--uv is not available yet")
    light = illuminant_name(illuminant) if illuminant else None
    files = [read_tables(Path(path)) for path in paths]
    if chart and not any(Sheet(table).has_rgb for tables in files for table in tables):
        files.append([replace(table, estimated=True) for table in read_tables(chart)])
    return _to_patches(files, condition and condition.upper(), light, rgb_scale)


def embedded_measurements(profile: Profile) -> Patches:
    return _to_patches([embedded_tables(profile)], None, None, None)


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
    rows = np.hstack([device, colours]).astype(str).tolist()
    table = Table("arrays", [*RGB, *LAB], None, rows, list(range(1, len(rows) + 1)))
    return _to_patches([[table]], None, None, rgb_scale)


def read_targets(path: Path) -> Patches:
    """A verification chart, with the colours that were asked for in place of readings."""
    sheet = Sheet(read_tables(path)[0])
    if not (sheet.has_rgb and sheet.columns.has(TARGET)):
        raise InputError("has no Target_L, Target_a and Target_b columns; give the CSV of `chart --verify`", path)
    sheet.check_usable()
    lab = sheet.lab_in(sheet.columns.only(TARGET))
    return Patches(sheet.rgb(lab, 255)[0], lab, _ids(sheet.origins), tuple(sheet.origins))


def _to_patches(
    files: list[list[Table]], condition: str | None, illuminant: str | None, rgb_scale: float | None
) -> Patches:
    by_file = [_sheets(tables, source) for source, tables in enumerate(files)]
    condition, condition_note = _choose_condition(by_file, condition)
    sheets = [s for group in by_file for s in group if not s.has_readings or s.condition in (None, condition)]
    read: dict[Sheet, set[int]] = {sheet: set() for sheet in sheets if not sheet.has_readings}
    parts = []
    for sheet in sheets:
        if sheet.has_readings:
            chart = sheet if sheet.has_rgb else find_chart(sheet, sheets)
            part, rows = _joined(chart, sheet, illuminant, rgb_scale)
            parts.append(part)
            read.get(chart, set()).update(rows)
    notes = [note for chart, rows in read.items() for note in _unread(chart, rows, parts, rgb_scale)]
    patches = pool(parts)
    return replace(patches, notes=(*patches.notes, *notes, *condition_note), condition=condition)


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


def _choose_condition(by_file: list[list[Sheet]], asked: str | None) -> tuple[str | None, list[str]]:
    """The condition that every file which states one has, and a note of it."""
    stated = [(group[0].file, {s.condition for s in group if s.has_readings and s.condition}) for group in by_file]
    held = [(file, conditions) for file, conditions in stated if conditions]
    if not held:
        return None, [f"Measurement condition: not stated, so --condition {asked} had no effect"] if asked else []
    listing = ", ".join(f"{file} holds {' and '.join(sorted(conditions))}" for file, conditions in held)
    shared = [name for name in CONDITIONS if all(name in conditions for _, conditions in held)]
    if not shared:
        raise InputError(
            f"readings under different conditions cannot be pooled: {listing}; give files of one condition"
        )
    if asked and asked not in shared:
        raise InputError(f"no {asked} readings: {listing}; use --condition {shared[0]}, or measure under {asked}")
    chosen = asked or shared[0]
    others = " or ".join(name for name in sorted(shared) if name != chosen)
    return chosen, [f"Measurement condition: {chosen}" + (f" (--condition can pick {others})" if others else "")]


def _joined(
    chart: Sheet, readings: Sheet, illuminant: str | None, rgb_scale: float | None
) -> tuple[Patches, Sequence[int]]:
    """The readings with their RGB values, and the rows of the chart that those came from."""
    rows, key = (range(len(chart)), "") if chart is readings else match_rows(chart, readings)
    lab, lab_note, light = readings.lab(illuminant)
    rgb, rgb_note = chart.rgb(lab, rgb_scale)
    origins = [
        own._replace(id=own.id or listed.id, name=own.name or listed.name, location=own.location or listed.location)
        for own, listed in zip(readings.origins, (chart.origins[row] for row in rows), strict=True)
    ]
    joined = f" (from {Path(chart.file).name}, joined by {key})" if chart.source != readings.source else ""
    note = f"{Path(readings.file).name}: {rgb_note}{joined}; {lab_note}"
    patches = Patches(
        rgb[list(rows)], lab, _ids(origins), tuple(origins), (note,), illuminant=light, spectra=readings.spectra
    )
    readings.check_paper(lab[patches.is_white])
    return patches, rows


def _ids(origins: Sequence[Origin]) -> tuple[str, ...]:
    return tuple(origin.id or str(origin.row) for origin in origins)


def _unread(chart: Sheet, rows: set[int], parts: list[Patches], rgb_scale: float | None) -> list[str]:
    """A note of the chart's patches that have no reading. A chart with none at all is an error."""
    if not rows and parts:  # the readings carry RGB values of their own, which may be this chart's
        measured = np.concatenate([part.rgb for part in parts])
        listed = chart.rgb(np.concatenate([part.lab for part in parts]), rgb_scale)[0]
        patch = distinct_rgb(np.vstack([measured, listed]))[1]
        if np.isin(patch[len(measured) :], patch[: len(measured)]).mean() > 0.8:
            return []
    if not rows:
        reason = "its XYZ values are estimates" if chart.table.estimated else "it has no Lab, XYZ or spectra"
        raise InputError(
            f"is a chart without readings ({reason}); print and measure it, then give the file of readings, "
            "together with this one if that has no RGB values",
            chart.file,
        )
    unread = [origin for row, origin in enumerate(chart.origins) if row not in rows and origin.id != PADDING_ID]
    names = ", ".join(_ids(unread[:5])) + (", ..." if len(unread) > 5 else "")
    return [f"{Path(chart.file).name}: no reading for {len(unread)} of its patches ({names})"] if unread else []
