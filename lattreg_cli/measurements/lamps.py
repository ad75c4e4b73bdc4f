"""What `--illuminant` names, which may be a file that holds a lamp's measured spectrum."""

import math
import re
from collections import Counter
from os import PathLike
from pathlib import Path

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE, read_limited
from lattreg_cli.measurements import spectra
from lattreg_cli.measurements.cgats import is_cgats, read_cgats
from lattreg_cli.measurements.columns import role_of
from lattreg_cli.measurements.delimited import split_cells
from lattreg_cli.measurements.formats import as_text
from lattreg_cli.measurements.light import LIGHT_WAVELENGTHS, Light, named_light
from lattreg_cli.measurements.table import printable, quoted, split_lines, to_number
from lattreg_cli.measurements.xml_tree import is_xml, line_of, parse_xml

MAX_LAMP_BYTES = 2 * MEGABYTE
_WAVELENGTH_LIMITS = 300, 830  # nm; the rest of a spectrum is not needed
_FEWEST_BANDS = 8
_LEADING = 5  # columns, among which the wavelengths are sought
_SAME_LAMP = 0.1  # of the peak: the most by which two readings of one lamp differ in a band
_SAME_LISTING = 0.02  # of the total: the most by which two listings differ in the power below any wavelength
_LEAST_OF_EACH_PRIMARY = 0.02  # X and Z, where Y is 1: with less, the eye cannot adapt to the light as white
_NOT_EMISSION = ("absorptance", "reflectance", "transmittance", "r-factor", "t-factor")  # TM-27's quantities
_TITLED_WAVELENGTH = re.compile(r"(?i)(?:\D*\s)?(\d[\d.,]*) ?(?:nm|\[nm\])?")  # "Spectral Data 380[nm]" too


def choose_lamp(typed: str | PathLike[str]) -> Light:
    """A name wins over a file that happens to be called D65 or A."""
    try:
        return named_light(str(typed))
    except InputError:
        if not Path(typed).is_file():
            raise
    return read_lamp(Path(typed))


def read_lamp(path: Path) -> Light:
    """The light in an Argyll .sp file, an IES TM-27 .spdx file or a table. Several readings of it are averaged."""
    file = str(path)
    text = as_text(read_limited(path, MAX_LAMP_BYTES, "a lamp's spectrum"), file)
    if is_xml(text):
        bands, power = _from_tm27(text, file)
    elif is_cgats(text):
        bands, power = _from_cgats(text, file)
    else:
        bands, power = _from_table(text, file)
    binned = _finest_listing(bands, power, file)
    if binned[(LIGHT_WAVELENGTHS >= spectra.LATEST_START) & (LIGHT_WAVELENGTHS <= spectra.EARLIEST_END)].any():
        # Single precision is what a profile stores, so a stored light equals the file's.
        light = Light(printable(path.name), tuple((binned / binned.max()).astype(np.float32).tolist()))
        if light.weights().sum(axis=0).min() >= _LEAST_OF_EACH_PRIMARY:
            return light
    raise InputError("is not the spectrum of a white light; measure the lamp again", file)


def _finest_listing(bands: Array, power: Array, file: str) -> Array:
    """The power at LIGHT_WAVELENGTHS. Sekonic's meters list one spectrum twice: by 5 nm, and then by 1 nm."""
    listings = _listings(bands)
    for rows in listings:
        if spectra.covers_visible(bands[rows]):
            continue
        if len(listings) > 1:
            raise InputError(f"lists {bands[min(listings[1])]:g} nm twice; give a file with one spectrum", file)
        raise InputError(
            f"has {len(bands)} bands from {bands.min():g} to {bands.max():g} nm, which is too few; a lamp's spectrum "
            f"must span {spectra.LATEST_START}-{spectra.EARLIEST_END} nm in steps of {spectra.WIDEST_STEP} nm or less",
            file,
        )
    binned = np.array([_binned(bands[rows], power[rows]).clip(0) for rows in sorted(listings, key=len)])
    # Running totals agree even where the two steps put a narrow line into different bands.
    totals = binned.cumsum(axis=1) / (binned.sum(axis=1, keepdims=True) + np.finfo(float).tiny)
    if np.ptp(totals, axis=0).max() > _SAME_LISTING:
        raise _several_lamps(len(listings), file)
    return binned[-1]


def _listings(bands: Array) -> list[list[int]]:
    """The rows of each listing, in order of wavelength. A new listing starts where a wavelength comes again."""
    listings: list[dict[float, int]] = [{}]
    for row, band in enumerate(bands):
        if band in listings[-1]:
            listings.append({})
        listings[-1][band] = row
    return [[rows[band] for band in sorted(rows)] for rows in listings]


def _binned(bands: Array, power: Array) -> Array:
    """The mean power around each of LIGHT_WAVELENGTHS. Sampling alone would miss a fluorescent lamp's narrow lines."""
    far = 1000.0  # nm; the end values repeat outwards
    edges = np.concatenate([[bands[0] - far], (bands[1:] + bands[:-1]) / 2, [bands[-1] + far]])
    total = np.concatenate([[0], np.cumsum(power / (np.abs(power).max() or 1) * np.diff(edges))])
    below, above = (np.interp(LIGHT_WAVELENGTHS + side * spectra.STEP / 2, edges, total) for side in (-1, 1))
    return above - below


def _from_tm27(text: str, file: str) -> tuple[Array, Array]:
    root = parse_xml(text, file)
    quantity = root.findtext(".//SpectralQuantity", "").strip().lower()
    entries = [(line_of(entry), [entry.get("wavelength", ""), entry.text or ""]) for entry in root.iter("SpectralData")]
    rows = [(line, cells) for line, cells in entries if _wavelength(cells[0].strip())]
    if not rows or quantity in _NOT_EMISSION:
        raise InputError("is XML but not a lamp's spectrum; export the lamp as IES TM-27 (.spdx) or as CSV", file)
    bands, power = _numbers(rows, [0, 1], file).T
    return bands, power


def _from_cgats(text: str, file: str) -> tuple[Array, Array]:
    table = read_cgats(text, file)[0]
    roles = [role_of(heading) for heading in table.fields]
    columns = [column for column, role in enumerate(roles) if isinstance(role, float)]
    if not (columns and table.rows):
        raise InputError("holds no spectrum; give the .sp file of Argyll's `spotread -a` or `illumread`", file)
    return np.array([roles[column] for column in columns]), _one_lamp(table.numbers(columns), file)


def _from_table(text: str, file: str) -> tuple[Array, Array]:
    """The wavelengths run down a column, or along a row."""
    lines = split_lines(text, file)
    # A decimal comma can pass for a delimiter, so the comma comes last and loses a tie.
    splits = ([(number, split_cells(line, mark)) for number, line in lines] for mark in "\t; ,")
    rows = max(splits, key=lambda rows: sum(_has_two_numbers(cells) for _, cells in rows))
    for place, (_, headings) in enumerate(rows):
        columns = [column for column, cell in enumerate(headings) if _wavelength(cell)]
        bands = np.array([_wavelength(headings[column]) for column in columns])
        restarts = np.count_nonzero(np.diff(bands) <= 0)  # one, in a row that lists the spectrum twice
        if len(bands) >= _FEWEST_BANDS and restarts <= 1 and rows[place + 1 :]:
            return bands, _one_lamp(_numbers(rows[place + 1 :], columns, file), file)
    found = Counter(column for _, cells in rows for column, cell in enumerate(cells[:_LEADING]) if _wavelength(cell))
    axis = next((column for column in sorted(found) if found[column] == max(found.values())), 0)
    listed = [(number, cells) for number, cells in rows if cells[axis:] and _wavelength(cells[axis])]
    if len(listed) < _FEWEST_BANDS:
        raise InputError("holds no spectrum; give a row for each wavelength in nm, with the power beside it", file)
    usual = listed[len(listed) // 2][1]
    numeric = [column for column, cell in enumerate(usual) if column != axis and not math.isnan(to_number(cell))]
    columns = [column for column in numeric if column > axis] or numeric  # a column before them may number the rows
    bands = np.array([_wavelength(cells[axis]) for _, cells in listed])
    return bands, _one_lamp(_numbers(listed, columns or [axis + 1], file).T, file)


def _wavelength(cell: str) -> float:
    """The wavelength that a cell names, or 0."""
    role, match = role_of(cell), _TITLED_WAVELENGTH.fullmatch(cell[:80])
    value = to_number(match[1]) if match else role if isinstance(role, float) else 0
    return value if _WAVELENGTH_LIMITS[0] <= value <= _WAVELENGTH_LIMITS[1] else 0


def _has_two_numbers(cells: list[str]) -> bool:
    return sum(bool(_wavelength(cell)) or not math.isnan(to_number(cell)) for cell in cells) > 1


def _numbers(rows: list[tuple[int, list[str]]], columns: list[int], file: str) -> Array:
    cells = [[row[column] if column < len(row) else "" for column in columns] for _, row in rows]
    values = np.array([[to_number(cell) for cell in row] for row in cells])
    for row, at in np.argwhere(~np.isfinite(values))[:1]:
        raise InputError(
            f"has {quoted(cells[row][at])} where the lamp's power belongs; correct the row", file, rows[row][0]
        )
    return values


def _one_lamp(readings: Array, file: str) -> Array:
    """The mean of (n, bands) spectra, which must have one shape."""
    shapes = readings / (np.abs(readings).max(axis=1, keepdims=True) + np.finfo(float).tiny)
    if np.ptp(shapes, axis=0).max() > _SAME_LAMP:
        raise _several_lamps(len(readings), file)
    return shapes.mean(axis=0)


def _several_lamps(count: int, file: str) -> InputError:
    return InputError(f"holds {count} different spectra; give a file with the lamp's spectrum alone", file)
