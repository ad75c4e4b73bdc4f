"""The meaning of one table: which patches it lists, their RGB values, and their readings as D50 Lab."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import xyz_to_lab
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import locations, spectra
from lattreg_cli.measurements.columns import GRID, LAB, RGB, XYZ, Columns
from lattreg_cli.measurements.declared import (
    all_statements,
    check_cielab_d50,
    declared_condition,
    other_scale_error,
    stored_light,
)
from lattreg_cli.measurements.embedding import stored_spectra
from lattreg_cli.measurements.light import Light
from lattreg_cli.measurements.patches import Origin
from lattreg_cli.measurements.scales import choose_rgb_scale
from lattreg_cli.measurements.spectra import Spectra
from lattreg_cli.measurements.table import Statement, Table, printable

# What a print can measure, with room for noise in the blacks and for brighteners in the paper.
LAB_LIMITS = np.array([-1.0, -160, -160]), np.array([105.0, 160, 160])
XYZ_LIMITS = -0.01, 1.3
REFLECTANCE_LIMITS = -0.05, 2.0
# Outside these wavelengths a lamp is dim and the eye nearly blind, so readings are noisy and that does no harm.
WELL_LIT, LOWEST_AT_THE_ENDS = (415, 695), -1.0
OFFSET_A_AND_B = 90  # no print is this red and this yellow at once, let alone half of a chart
BLUEST_PAPER = -16.0  # b*: brighteners reach about -15, and neutral paper's XYZ for D65, taken as D50, gives -19
_NO_READING = ("", "-", "–", "—")


class Sheet:
    """A table that may hold a chart's RGB values, its readings, or both."""

    def __init__(self, table: Table, source: int = 0, row_numbers: Sequence[int] | None = None) -> None:
        self.table, self.file, self.columns = table, table.file, Columns(table)
        self.source = source  # which of the given files it is in
        self.row_numbers = row_numbers or range(1, len(table.rows) + 1)
        self.condition = declared_condition(table.statements)
        self.has_rgb = self.columns.has(RGB)

    def __len__(self) -> int:
        return len(self.table.rows)

    @cached_property
    def has_readings(self) -> bool:
        return not self.table.estimated and bool(self._spectral_columns or self._filled(LAB) or self._filled(XYZ))

    @cached_property
    def read_rows(self) -> list[int]:
        """The rows that have a reading, from 0. `lab` and `spectra` have an entry for each of these alone."""
        if not self.has_readings:
            return []
        columns = self._spectral_columns + [column for role in (*LAB, *XYZ) for column in self.columns.every(role)]
        rows = enumerate(self.table.rows)
        return [index for index, row in rows if any(row[column] not in _NO_READING for column in columns)]

    @cached_property
    def _readings(self) -> Table:
        """The table without the rows that were left blank."""
        return self.table.take(self.read_rows)

    @property
    def conditions(self) -> set[str | None]:
        """The conditions of its readings. A profile's table may come with spectra for several."""
        stored = self._stored[0]
        if stored:
            return set(stored.reflectance)
        return {self.condition} if self.has_readings else set()

    @property
    def light(self) -> Light:
        return replace(stored_light(self.table.statements), measured=self._stored[1])

    def check_usable(self) -> None:
        """Refuse another kind of printer, and a table with a column missing."""
        columns, table = self.columns, self.table
        if not table.rows:
            raise InputError("has a header but no patches; export the measurements again", self.file, table.header_line)
        inks = columns.has(("cyan", "magenta", "Y")) or any(name.upper().startswith("CMY") for name in table.fields)
        if self._filled(("cyan", "magenta", "black")) or (not self.has_rgb and (inks or columns.has(["other ink"]))):
            process_inks = "CMYK" if columns.has(["black"]) else "CMY"
            kind = process_inks if inks else "multi-ink"
            problem = f"holds {kind} data, and lattreg profiles RGB printers only"
            raise InputError(f"{problem}; print an RGB chart (`lattreg chart`) through the driver", self.file)
        if not self.has_readings and self._filled(["other scale"]):
            heading = unicodedata.normalize("NFKC", table.fields[columns.every("other scale")[0]]).lower()
            raise other_scale_error(heading, self.file, table.header_line)
        columns.check_complete(RGB)
        if not self.has_readings:
            columns.check_complete(LAB)
            columns.check_complete(XYZ if columns.has(["Z"]) else ())

    def by_condition(self) -> list["Sheet"]:
        """One sheet for each measurement condition, where a column gives it row by row."""
        cells = self.table.cells(self.columns.first("condition"))
        conditions = {cell: declared_condition([Statement(f"FILTER {cell}")]) for cell in set(cells)}
        read = set(self.read_rows)
        first_stated = next(filter(None, map(conditions.get, cells)), None)
        groups = defaultdict(list)
        for index, cell in enumerate(cells):
            # A row that was never read may lack its condition too.
            groups[conditions[cell] if index in read else conditions[cell] or first_stated].append(index)
        if set(groups) <= {None}:
            return [self]
        sheets = [
            Sheet(self.table.take(rows), self.source, [self.row_numbers[row] for row in rows])
            for rows in groups.values()
        ]
        for sheet, condition in zip(sheets, groups, strict=True):
            sheet.condition = condition
        return sheets

    @cached_property
    def origins(self) -> list[Origin]:
        ids, places, names = (
            ["" if cell == "-" else printable(cell) for cell in self.table.cells(self.columns.first(role))]
            for role in ("id", "place", "name")
        )
        names = places if any(places) else names
        grid = [self.table.cells(self.columns.first(role)) for role in GRID]
        found = locations.from_grid(*grid) if self.columns.has(GRID[1:]) else None
        for candidate in (names, ids, grid[2]):
            found = found or locations.from_names(candidate)
        entries = enumerate(zip(self.row_numbers, self.table.lines, ids, names, strict=True))
        return [Origin(self.file, *entry, found[index] if found else None) for index, entry in entries]

    @cached_property
    def raw_rgb(self) -> Array:
        """RGB on the file's own scale."""
        columns = self.columns.only(RGB)
        return _without_thousands_marks(self.table, columns).numbers(columns)

    def rgb(self, lab: Array, scale: float | None) -> tuple[Array, str]:
        """The RGB of every row on 0-1, and a note of its scale. The readings, in any order, help to tell the scale."""
        columns, table, values = self.columns.only(RGB), self.table, self.raw_rgb
        if scale is None or values.max() == table.rgb_scale:  # the option is for files that leave room for doubt
            scale = choose_rgb_scale(values, lab, table.rgb_scale, self.file)
        table.check_range(values.round(3 if scale > 1 else 5), columns, 0, scale)
        return (values / scale).clip(0, 1), table.rgb_note or f"RGB on 0-{scale:g}"

    @cached_property
    def lab(self) -> tuple[Array, str]:
        """D50 Lab as measured, and a note of what it came from. Spectra come first, since they leave no doubt."""
        if self._measured:
            bands, reflectance, scale = self._measured
            note = f"spectra on 0-{scale}, {bands[0]:g}-{bands[-1]:g} nm by {np.diff(bands).mean():.3g}"
            return spectra.spectra_to_lab(bands, reflectance), note
        is_lab = self._filled(LAB)
        if not (is_lab or self._filled(XYZ)):
            bands = self._bands()
            raise InputError(
                f"has {len(bands)} spectral bands from {bands[0]:g} to {bands[-1]:g} nm, which is too few; export "
                f"at least {spectra.LATEST_START}-{spectra.EARLIEST_END} nm in steps of {spectra.WIDEST_STEP} nm "
                "or less, or Lab",
                self.file,
                self.table.header_line,
            )
        columns = self.columns.only(LAB if is_lab else XYZ)
        check_cielab_d50(all_statements(self.table, columns), is_lab, self.file)
        if is_lab:
            return checked_lab(self._readings, columns), self.table.lab_note or (
                "Lab and spectra" if self.spectra else "Lab"
            )
        xyz, scale = self._fractions(columns, *XYZ_LIMITS)
        return xyz_to_lab(xyz), f"XYZ on 0-{scale}"

    @cached_property
    def spectra(self) -> Spectra | None:
        if not self._measured:
            return self._stored[0]
        bands, reflectance, _ = self._measured
        found = Spectra(bands, {self.condition: reflectance})
        return found.on_grid() if len(bands) > len(spectra.WAVELENGTHS) else found

    def check_paper(self, whites: Array) -> None:
        """Refuse XYZ that names no light and makes the paper blue. Lab for D65 has no such sign."""
        if not len(whites) or self._measured or self._filled(LAB):
            return
        blueness, statements = np.median(whites[:, 2]), all_statements(self.table, self.columns.only(XYZ))
        if blueness < BLUEST_PAPER and not any("d50" in statement.text.lower() for statement in statements):
            raise InputError(
                f"its XYZ values seem to be for D65, since the paper comes out blue (b* {blueness:.0f}); export them "
                "for D50/2° or, if the paper is that blue, add the line `ILLUMINANT D50` above the header",
                self.file,
            )

    def _filled(self, roles: Sequence[str]) -> bool:
        columns = [column for role in roles for column in self.columns.every(role)]
        return self.columns.has(roles) and not self.table.is_blank(columns)

    @cached_property
    def _spectral_columns(self) -> list[int]:
        columns = [column for _, column in self.columns.bands] or self.columns.every("reflectance")
        return [] if len(columns) < 3 or self.table.is_blank(columns) else columns

    def _bands(self) -> Array:
        if self.columns.bands:
            bands = np.array([wavelength for wavelength, _ in self.columns.bands])
        else:  # CGATS also allows a SPECTRAL_NM field before each value
            columns = self.columns.every("wavelength")
            listed = self._readings.numbers(columns)
            bands = listed[0]
            self._readings.check_range(listed, columns, bands, bands)
        if len(bands) != len(self._spectral_columns) or (np.diff(bands) < 0.05).any():
            problem = "has spectral columns with repeated or missing wavelengths; export one spectrum for each patch"
            raise InputError(problem, self.file, self.table.header_line)
        even = np.linspace(bands[0], bands[-1], len(bands))
        return even if np.abs(even - bands).max() < 0.7 else bands  # headings round 383.33 to 383

    @cached_property
    def _measured(self) -> tuple[Array, Array, int] | None:
        """The bands, reflectance and scale of the table's own spectra, if they span enough."""
        if not (self._spectral_columns and spectra.covers_visible(bands := self._bands())):
            return None
        lowest = np.where((bands > WELL_LIT[0]) & (bands < WELL_LIT[1]), REFLECTANCE_LIMITS[0], LOWEST_AT_THE_ENDS)
        return bands, *self._fractions(self._spectral_columns, lowest, REFLECTANCE_LIMITS[1])

    @cached_property
    def _stored(self) -> tuple[Spectra | None, tuple[float, ...]]:
        tag = self.table.spectra_tag
        return stored_spectra(tag, len(self), self.condition, self.file) if tag else (None, ())

    def _fractions(self, columns: list[int], lowest: Array | float, highest: float) -> tuple[Array, int]:
        """Values that may be on 0-1 or in percent, as fractions, and the scale that they were on."""
        values = self._readings.numbers(columns)
        scale = 100 if np.quantile(values.max(axis=1), 0.8, method="lower") > highest else 1
        self._readings.check_range(values, columns, lowest * scale, highest * scale)
        return values / scale, scale


def checked_lab(table: Table, columns: list[int]) -> Array:
    """The Lab in these three columns. Raises InputError for values that no print can have."""
    lab = table.numbers(columns)
    if lab[:, 1:].min() >= 0 and np.median(lab[:, 1:], axis=0).min() > OFFSET_A_AND_B:
        problem = "its a* and b* are offset by 128, as in an 8-bit image"
        remedy = "export CIE L*a*b* again, or subtract 128 from both columns"
        if lab[:, 0].max() > LAB_LIMITS[1][0]:
            problem += ", and L* seems to be on 0-255"
            remedy += " and divide L* by 2.55"
        raise InputError(f"{problem}; {remedy}", table.file)
    table.check_range(lab, columns, *LAB_LIMITS)
    return lab


def _without_thousands_marks(table: Table, columns: list[int]) -> Table:
    """A spreadsheet may show 16-bit values as 65,535 or 65.535. White itself proves that the mark is no decimal."""
    cells = {row[column] for row in table.rows for column in columns}
    grouped = all(re.fullmatch(r"\d{1,3}(\D\d{3})?", cell) for cell in cells)
    if not (grouped and any(re.fullmatch(r"65\D535", cell) for cell in cells) and cells.isdisjoint({"0.000", "0,000"})):
        return table
    rows = [[re.sub(r"\D", "", cell) if at in columns else cell for at, cell in enumerate(row)] for row in table.rows]
    return replace(table, rows=rows)
