"""The meaning of one table: which patches it lists, their RGB values, and their readings as D50 Lab."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.color import xyz_to_lab
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import locations, spectra
from lattreg_cli.measurements.columns import GRID, LAB, RGB, XYZ, Columns
from lattreg_cli.measurements.declared import adapted_from, check_d50, declared_condition
from lattreg_cli.measurements.patches import Origin, Spectra
from lattreg_cli.measurements.scales import choose_rgb_scale
from lattreg_cli.measurements.table import Statement, Table

# What a print can measure, with room for noise in the blacks and for brighteners in the paper.
LAB_LIMITS = np.array([-1.0, -160, -160]), np.array([105.0, 160, 160])
XYZ_LIMITS = -0.01, 1.3
REFLECTANCE_LIMITS = -0.05, 2.0
BLUEST_PAPER = -16.0  # b*: brighteners reach about -15, and neutral paper's XYZ for D65, taken as D50, gives -19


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

    def check_usable(self) -> None:
        """Refuse another kind of printer, and a table with a column missing."""
        columns, table = self.columns, self.table
        inks = columns.has(("cyan", "magenta", "Y")) or any(name.upper().startswith("CMY") for name in table.fields)
        if self._filled(("cyan", "magenta", "black")) or (not self.has_rgb and (inks or columns.has(["other ink"]))):
            kind = "gray or multi-ink" if not inks else "CMYK" if columns.has(["black"]) else "CMY"
            problem = f"holds {kind} data, and lattreg profiles RGB printers only"
            raise InputError(f"{problem}; print an RGB chart (`lattreg chart`) through the driver", self.file)
        columns.check_complete(RGB)
        if not self.has_readings:
            columns.check_complete(LAB)
            columns.check_complete(XYZ if columns.has(["Z"]) else ())
        if not table.rows:
            raise InputError("has a header but no patches; export the measurements again", self.file, table.header_line)

    def by_condition(self) -> list["Sheet"]:
        """One sheet for each measurement condition, where a column gives it row by row."""
        cells = self.table.cells(self.columns.first("condition"))
        conditions = {cell: declared_condition([Statement(f"FILTER {cell}")]) for cell in set(cells)}
        groups = defaultdict(list)
        for index, cell in enumerate(cells):
            groups[conditions[cell]].append(index)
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
            ["" if cell == "-" else _printable(cell) for cell in self.table.cells(self.columns.first(role))]
            for role in ("id", "place", "name")
        )
        names = places if any(places) else names
        grid = [self.table.cells(self.columns.first(role)) for role in GRID]
        found = locations.from_grid(*grid) if self.columns.has(GRID[1:]) else None
        for candidate in (names, ids, grid[2]):
            found = found or locations.from_names(candidate)
        entries = enumerate(zip(self.row_numbers, self.table.lines, ids, names, strict=True))
        return [Origin(self.file, *entry, found[index] if found else None) for index, entry in entries]

    def rgb(self, lab: Array, scale: float | None) -> tuple[Array, str]:
        """RGB on 0-1, and a note of its scale. The readings, in any order, help to tell the scale."""
        columns = self.columns.only(RGB)
        table = _without_thousands_marks(self.table, columns)
        values = table.numbers(columns)
        if scale is None or values.max() == table.rgb_scale:  # the option is for files that leave room for doubt
            scale = choose_rgb_scale(values, lab, table.rgb_scale, self.file)
        table.check_range(values.round(3 if scale > 1 else 5), columns, 0, scale)
        return (values / scale).clip(0, 1), f"RGB on 0-{scale:g}"

    def lab(self, illuminant: str | None) -> tuple[Array, str, str]:
        """D50 Lab, a note of what it came from, and the viewing light. Spectra come first: they leave no doubt."""
        has_colours = self._filled(LAB) or self._filled(XYZ)
        if self._spectral_columns:
            bands = self._bands()
            if spectra.covers_visible(bands):
                light = illuminant or "D50"
                return *self._from_spectra(bands, light), light
            if not has_colours:
                raise InputError(
                    f"has {len(bands)} spectral bands from {bands[0]:g} to {bands[-1]:g} nm, which is too few; export "
                    f"at least {spectra.LATEST_START}-{spectra.EARLIEST_END} nm in steps of {spectra.WIDEST_STEP} nm "
                    "or less, or Lab",
                    self.file,
                    self.table.header_line,
                )
        light = adapted_from(self.table.statements)
        if illuminant not in (None, light):
            problem = f"has no spectra, so its colours cannot be worked out for illuminant {illuminant}"
            raise InputError(f"{problem}; export the readings as spectra, or leave out --illuminant", self.file)
        columns = self.columns.only(LAB if self._filled(LAB) else XYZ)
        check_d50(self._statements_on_light(columns), self.file)
        if self._filled(LAB):
            return self.lab_in(columns), "Lab" if light == "D50" else f"Lab for {light}, adapted to D50", light
        xyz, scale = self._fractions(columns, XYZ_LIMITS)
        return xyz_to_lab(xyz), f"XYZ on 0-{scale}", light

    @cached_property
    def spectra(self) -> Spectra | None:
        if not (self._spectral_columns and spectra.covers_visible(self._bands())):
            return None
        return Spectra(self._bands(), {self.condition: self._fractions(self._spectral_columns, REFLECTANCE_LIMITS)[0]})

    def check_paper(self, whites: Array) -> None:
        """Refuse XYZ that names no light and makes the paper blue. Lab for D65 has no such sign."""
        if not len(whites) or self._spectral_columns or self._filled(LAB):
            return
        blueness, statements = np.median(whites[:, 2]), self._statements_on_light(self.columns.only(XYZ))
        if blueness < BLUEST_PAPER and not any("d50" in statement.text.lower() for statement in statements):
            raise InputError(
                f"its XYZ values seem to be for D65, since the paper comes out blue (b* {blueness:.0f}); export them "
                "for D50/2° or, if the paper is that blue, add the line `ILLUMINANT D50` above the header",
                self.file,
            )

    def lab_in(self, columns: list[int]) -> Array:
        lab = self.table.numbers(columns)
        self.table.check_range(lab, columns, *LAB_LIMITS)
        return lab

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
            listed = self.table.numbers(columns)
            bands = listed[0]
            self.table.check_range(listed, columns, bands, bands)
        if len(bands) != len(self._spectral_columns) or (np.diff(bands) < 0.05).any():
            problem = "has spectral columns with repeated or missing wavelengths; export one spectrum for each patch"
            raise InputError(problem, self.file, self.table.header_line)
        even = np.linspace(bands[0], bands[-1], len(bands))
        return even if np.abs(even - bands).max() < 0.7 else bands  # headings round 383.33 to 383

    def _from_spectra(self, bands: Array, illuminant: str) -> tuple[Array, str]:
        reflectance, scale = self._fractions(self._spectral_columns, REFLECTANCE_LIMITS)
        note = f"spectra on 0-{scale}, {bands[0]:g}-{bands[-1]:g} nm by {np.diff(bands).mean():.3g}"
        light = "D50/2°" if illuminant == "D50" else f"{illuminant}/2°, adapted to D50"
        return spectra.spectra_to_lab(bands, reflectance, illuminant), f"{note}, as Lab for {light}"

    def _fractions(self, columns: list[int], limits: tuple[float, float]) -> tuple[Array, int]:
        """Values that may be on 0-1 or in percent, as fractions, and the scale that they were on."""
        values = self.table.numbers(columns)
        scale = 100 if np.quantile(values.max(axis=1), 0.8, method="lower") > limits[1] else 1
        self.table.check_range(values, columns, limits[0] * scale, limits[1] * scale)
        return values / scale, scale

    def _statements_on_light(self, columns: list[int]) -> list[Statement]:
        """The file's own, with headings such as L*(D65) and the cells of an Illuminant or Observer column."""
        table = self.table
        statements = table.statements + [Statement(table.fields[column], table.header_line) for column in columns]
        for column in self.columns.every("light"):
            first_lines = dict(zip(reversed(table.cells(column)), reversed(table.lines), strict=True))
            statements += [Statement(f"{table.fields[column]} {cell}", line) for cell, line in first_lines.items()]
        return statements


def _printable(text: str) -> str:
    """IDs are shown on a terminal and written into profiles, so control characters are dropped."""
    return text[:60] if text.isprintable() else "".join(filter(str.isprintable, text[:60]))


def _without_thousands_marks(table: Table, columns: list[int]) -> Table:
    """A spreadsheet may show 16-bit values as 65,535 or 65.535. White itself proves that the mark is no decimal."""
    cells = {row[column] for row in table.rows for column in columns}
    grouped = all(re.fullmatch(r"\d{1,3}(\D\d{3})?", cell) for cell in cells)
    if not (grouped and any(re.fullmatch(r"65\D535", cell) for cell in cells) and cells.isdisjoint({"0.000", "0,000"})):
        return table
    rows = [[re.sub(r"\D", "", cell) if at in columns else cell for at, cell in enumerate(row)] for row in table.rows]
    return replace(table, rows=rows)
