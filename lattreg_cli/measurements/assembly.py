"""From a file's tables to patches, as they were measured: each reading with its RGB value and its origin."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.dates import stated_date
from lattreg_cli.measurements.joining import Join, fits, join
from lattreg_cli.measurements.patches import PADDING_ID, SAME_CHART, Origin, Patches
from lattreg_cli.measurements.sheet import Sheet
from lattreg_cli.measurements.table import Table
from lattreg_cli.spelling import listed

_MOST_UNREAD_NAMED = 20


def patches_of(
    sheets: list[Sheet], conditions: set[str | None], rgb_scale: float | None
) -> tuple[list[Patches], list[str]]:
    """The readings of each sheet that has one of the conditions, and notes of the patches that were not read."""
    chosen = [sheet for sheet in sheets if not sheet.has_readings or sheet.conditions & conditions]
    joins = join(chosen)
    parts = [_joined_patches(joined, rgb_scale) for joined in joins]
    notes = []
    for chart in chosen:
        if chart.has_rgb:
            notes += _unread_notes(chart, joins, parts, rgb_scale)
    return parts, notes


def sheets_of(tables: list[Table], source: int) -> list[Sheet]:
    """The tables of one file that list patches."""
    sheets = [Sheet(table, source) for table in tables]
    useful = [sheet for sheet in sheets if sheet.has_rgb or sheet.has_readings]
    complete = [sheet for sheet in useful if sheet.has_rgb and sheet.has_readings]

    def repeats_a_complete_table(sheet: Sheet) -> bool:
        return sheet.has_readings and any(fits(chart, sheet) for chart in complete)

    if complete:  # then the other tables are extras, such as a light's spectrum or a linearization
        useful = [sheet for sheet in useful if sheet in complete or repeats_a_complete_table(sheet)]
    for sheet in useful or sheets:
        sheet.check_usable()
    if not useful:
        problem = "has neither RGB values nor Lab, XYZ or spectral readings; export the measurements with both"
        raise InputError(problem, tables[0].file, tables[0].header_line)
    return [part for sheet in useful for part in sheet.by_condition()]


def _joined_patches(joined: Join, rgb_scale: float | None) -> Patches:
    """The readings, as they were measured, with their RGB values."""
    chart, readings, _, key, renumbered = joined
    rows = joined.read_rows
    lab, lab_note = readings.lab
    rgb, rgb_note = chart.rgb(lab, rgb_scale)
    origins = []
    for own_row, row in zip(readings.read_rows, rows, strict=True):
        own = readings.origins[own_row]
        preferred, fallback = (chart.origins[row], own) if renumbered else (own, chart.origins[row])
        origins.append(
            own._replace(
                id=preferred.id or fallback.id,
                name=preferred.name or fallback.name,
                location=preferred.location or fallback.location,
            )
        )
    source = f" (from {Path(chart.file).name}, joined by {key})" if chart.source != readings.source else ""
    note = f"{Path(readings.file).name}: {rgb_note}{source}; {lab_note}"
    patches = Patches(
        rgb[rows],
        lab,
        ids_of(origins),
        tuple(origins),
        (note,),
        readings.condition,
        readings.light,
        readings.spectra,
        stated_date(readings.table),
    )
    readings.check_paper(lab[patches.is_white])
    return patches


def ids_of(origins: Sequence[Origin]) -> tuple[str, ...]:
    return tuple(origin.id or str(origin.row) for origin in origins)


def _unread_notes(chart: Sheet, joins: list[Join], parts: list[Patches], rgb_scale: float | None) -> list[str]:
    """A note of the chart's patches that no file has a reading of. A chart with no readings at all is an error."""
    own = [joined for joined in joins if joined.chart is chart]
    if not own and chart.has_readings:  # it supplies the blank rows of another file
        return []
    read = {row for joined in own for row in joined.read_rows}
    unread = [row for row, origin in enumerate(chart.origins) if row not in read and origin.id != PADDING_ID]
    # Other files may list the same patches, with RGB values of their own.
    others = [part for joined, part in zip(joins, parts, strict=True) if joined.chart is not chart]
    if unread and others:
        chart_rgb = chart.rgb(np.concatenate([part.lab for part in parts]), rgb_scale)[0]
        is_supplied = _is_among(chart_rgb, np.concatenate([part.rgb for part in others]))
        if not own and is_supplied.mean() > SAME_CHART:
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
    names = listed([chart.origins[row].label for row in unread], _MOST_UNREAD_NAMED)
    return [f"{Path(chart.file).name}: no reading for {len(unread)} of its patches, which are left out: {names}"]


def _is_among(rgb: Array, others: Array) -> Mask:
    patch = distinct_rgb(np.vstack([rgb, others]))[1]
    return np.isin(patch[: len(rgb)], patch[len(rgb) :])
