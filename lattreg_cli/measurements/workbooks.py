"""The sheets of an .xlsx workbook, each turned into the text that a spreadsheet would save as TSV."""

import csv
import io
import warnings
import zipfile
from typing import Any

from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE
from lattreg_cli.measurements.table import MAX_CELLS, MAX_ROWS, check_size, printable

MAX_UNPACKED_BYTES = 60 * MEGABYTE  # 20,000 spectra of 36 bands take about 35 MB
MAX_SHEETS = 100
_SAVE_AS = "save the sheet as .xlsx or CSV"


def sheet_texts(data: bytes, file: str) -> dict[str, str]:
    """The visible sheets by name. A line's number is its row's, and a formula gives the value that was last saved."""
    import openpyxl

    try:
        _check_archive(data, file)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # it warns of styles and extensions that it would not write back
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            if len(sheets) > MAX_SHEETS:
                raise InputError(f"has over {MAX_SHEETS} sheets, which is the limit; save the readings alone", file)
            return {printable(sheet.title): _as_tsv(sheet, file) for sheet in sheets}
    except InputError:
        raise
    except Exception as error:  # the library passes on whatever its ZIP and XML parsers raise
        raise InputError(f"is a damaged workbook or archive; {_SAVE_AS} again", file) from error


def _check_archive(data: bytes, file: str) -> None:
    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    if not any(member.filename == "xl/workbook.xml" for member in members):
        raise InputError(f"is an archive or a workbook other than .xlsx; unpack it, or {_SAVE_AS}", file)
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        limit = f"unpacks to over {MAX_UNPACKED_BYTES // MEGABYTE} MB, the limit for a workbook"
        raise InputError(f"{limit}; save the sheet of readings as CSV", file)


def _as_tsv(sheet: Any, file: str) -> str:
    sheet.reset_dimensions()  # programs state them wrongly, or count cells that only have a format
    rows, cells_seen = [], 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        cells_seen += len(row)
        if cells_seen > MAX_CELLS or number > 20 * MAX_ROWS:
            raise InputError(f"has over {MAX_CELLS:,} cells, the limit; save the sheet of readings as CSV", file)
        width = max((column for column, cell in enumerate(row, 1) if cell is not None), default=0)
        check_size(0, width, file)
        rows.append(["" if cell is None else " ".join(str(cell).split()) for cell in row[:width]])
    text, width = io.StringIO(), max(map(len, rows), default=0)
    check_size(sum(map(bool, rows)), width, file)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        row and row + [""] * (width - len(row)) for row in rows
    )
    return text.getvalue()
