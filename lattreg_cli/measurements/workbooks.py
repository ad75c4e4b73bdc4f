"""The sheets of an .xlsx workbook, each turned into the text that a spreadsheet would save as TSV."""

import csv
import io
import re
import warnings
import zipfile
from typing import Any

from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE
from lattreg_cli.measurements.table import MAX_CELLS, MAX_ROWS, check_size, printable

MAX_UNPACKED_BYTES = 60 * MEGABYTE  # 20,000 spectra of 36 bands take about 35 MB
MAX_SHEETS = 100
_SAVE_AS = "save the sheet as .xlsx or CSV"
_WORKBOOK_PART = "xl/workbook.xml"
_STRICT_NAMESPACE = b"purl.oclc.org/ooxml/spreadsheetml"
_FORMULA_TAG = re.compile(rb"<(?:\w+:)?f[ >/]")
_PLACEHOLDER_ZEROS = 10  # so many formulas that all give 0 were never calculated; XlsxWriter stores 0 for each

Cells = list[list[object]]  # row by row, with None for an empty cell


def sheet_texts(data: bytes, file: str) -> dict[str, str]:
    """The visible sheets by name. A line's number is its row's.

    A formula gives the value that was last saved. If none was, it gives its own text, which starts with "=".
    """
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        _check_archive(archive, file)
        sheets = _read_sheets(data, file, as_values=True)
        if _has_formulas(archive):
            for title, formulas in _read_sheets(data, file, as_values=False).items():
                _show_uncalculated(sheets[title], formulas)
    except InputError:
        raise
    except Exception as error:  # the library passes on whatever its ZIP and XML parsers raise
        raise InputError(f"is a damaged workbook or archive; {_SAVE_AS} again", file) from error
    return {printable(title): _as_tsv(cells, file) for title, cells in sheets.items()}


def _check_archive(archive: zipfile.ZipFile, file: str) -> None:
    if _WORKBOOK_PART not in archive.namelist():
        raise InputError(f"is an archive or a workbook other than .xlsx; unpack it, or {_SAVE_AS}", file)
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        limit = f"unpacks to over {MAX_UNPACKED_BYTES // MEGABYTE} MB, the limit for a workbook"
        raise InputError(f"{limit}; save the sheet of readings as CSV", file)
    if _STRICT_NAMESPACE in archive.read(_WORKBOOK_PART):
        problem = "is a Strict Open XML workbook, which lattreg cannot read"
        raise InputError(f"{problem}; save it as an ordinary Excel Workbook (.xlsx), or as CSV", file)


def _has_formulas(archive: zipfile.ZipFile) -> bool:
    parts = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
    return any(_FORMULA_TAG.search(archive.read(name)) for name in parts)


def _read_sheets(data: bytes, file: str, as_values: bool) -> dict[str, Cells]:
    """The cells of each visible sheet, with formulas as their stored values or as their text."""
    import openpyxl

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns of styles and extensions that it would not write back
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=as_values, keep_links=False)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if len(sheets) > MAX_SHEETS:
            raise InputError(f"has over {MAX_SHEETS} sheets, which is the limit; save the readings alone", file)
        return {sheet.title: _read_cells(sheet, file) for sheet in sheets}


def _read_cells(sheet: Any, file: str) -> Cells:
    sheet.reset_dimensions()  # programs state them wrongly, or count cells that only have a format
    rows: Cells = []
    cell_count = 0
    for row in sheet.iter_rows():
        cell_count += len(row)
        if cell_count > MAX_CELLS or len(rows) > 20 * MAX_ROWS:
            raise InputError(f"has over {MAX_CELLS:,} cells, the limit; save the sheet of readings as CSV", file)
        # The type "str" marks a formula's text result, which is stored even when it is empty.
        rows.append([(cell.value or "") if cell.data_type == "str" else cell.value for cell in row])
    return rows


def _show_uncalculated(values: Cells, formulas: Cells) -> None:
    """Put each formula that has no stored result among the `values`, so that it cannot pass for an empty cell."""
    places = [
        (row, column)
        for row, cells in enumerate(formulas)
        for column, cell in enumerate(cells)
        if isinstance(cell, str) and cell.startswith("=")
    ]
    are_placeholders = len(places) >= _PLACEHOLDER_ZEROS and all(values[row][column] == 0 for row, column in places)
    for row, column in places:
        if are_placeholders or values[row][column] is None:
            values[row][column] = formulas[row][column]


def _as_tsv(cells: Cells, file: str) -> str:
    rows = []
    for row in cells:
        width = max((column for column, cell in enumerate(row, 1) if cell is not None), default=0)
        rows.append(["" if cell is None else " ".join(str(cell).split()) for cell in row[:width]])
    width = max(map(len, rows), default=0)
    check_size(sum(map(bool, rows)), width, file)
    padded = (row + [""] * (width - len(row)) if row else [] for row in rows)
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(padded)
    return text.getvalue()
