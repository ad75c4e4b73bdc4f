"""Readings in an .xlsx workbook."""

import re
import zipfile

import numpy as np
import openpyxl
import pytest

from lattreg_cli.errors import InputError
from lattreg_cli.measurements import read_measurements, workbooks

HEADER = ["ID", "R", "G", "B", "L", "a", "b", "Notes"]
ROWS = [[1, 255, 255, 255, 95.1, 0.4, -2], [2, 0, 128, 255, 48.3, -6.2, -51.7, 'a "wet"\npatch'], [3, 9, 9, 9, 8, 0, 1]]
LAB = [row[4:7] for row in ROWS]


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        workbook = openpyxl.Workbook()
        workbook.active.title = "Empty"
        for title, rows in sheets.items():
            sheet = workbook.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "Hidden" else "visible"
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "chart.xlsx")
        return [tmp_path / "chart.xlsx"]

    return save


@pytest.mark.parametrize(
    "sheets",
    [
        {"Chart": [HEADER, *ROWS]},
        {"Chart": [["Glossy"], [], *([None, *row] for row in [HEADER, *ROWS])]},
        {"Chart": [HEADER, *([str(cell).replace(".", ",") for cell in row] for row in ROWS)]},
        {"About": [["Printed on Monday"]], "Chart": [HEADER, *ROWS], "Hidden": [HEADER, ROWS[1]]},
        {"Chart": [row[:4] for row in [HEADER, *ROWS]], "Read": [row[:1] + row[4:] for row in [HEADER, *ROWS]]},
    ],
    ids=["plain", "title and margin", "numbers as text", "other sheets", "chart and readings apart"],
)
def test_a_workbook_gives_what_its_csv_would(book, sheets):
    patches = read_measurements(book(**sheets))
    assert patches.lab.tolist() == LAB
    np.testing.assert_allclose(patches.rgb[1] * 255, [0, 128, 255])


def test_a_sheet_may_be_named_after_its_condition(book):
    bluer = [[*row[:6], row[6] - 3] for row in ROWS]
    assert read_measurements(book(M0=[HEADER, *bluer], M2=[HEADER, *ROWS])).lab.tolist() == LAB


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"Chart": [[], HEADER, *ROWS, [4, 1, 2, 3, 50, 0]]}, "line 6: b is empty"),
        ({"One": [HEADER, *ROWS], "Two": [HEADER, [4, 1, 2, 3, "x", 0, 0]]}, r"\(sheet Two\), line 2: L is 'x'"),
        ({"Chart": [HEADER, *ROWS], "Setup": [["Illuminant", "D65"]]}, "illuminant D65"),
        ({"Chart": [["Shopping list"]]}, "no header row"),
        ({}, "is empty"),
        (
            {"Chart": [HEADER, *ROWS, [4, 1, 2, 3, "=E2/2", "=F2", "=G2"]]},
            "line 5: L is a formula with no stored value",
        ),
        ({"Chart": [HEADER, [1, *["=A1"] * 6]]}, "line 2: L is a formula with no stored value"),
        ({"Chart": [HEADER, [None] * 2000 + [1]]}, "1,000 columns"),
    ],
)
def test_faults_name_the_sheet_and_row(book, sheets, message):
    with pytest.raises(InputError, match=message):
        read_measurements(book(**sheets))


def rewrite(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(re.search(old, part) for part in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, re.sub(old, new, part))


def test_formulas_count_by_their_stored_values_unless_those_are_placeholders(book):
    rows = [[number, number, 9, 9, "=40+2", 1, 2] for number in range(246, 256)]
    (path,) = book(Chart=[HEADER, *rows])
    rewrite(path, rb"</f><v ?(/>|></v>)", b"</f><v>42</v>")
    assert read_measurements([path]).lab.tolist() == [[42, 1, 2]] * 10
    rewrite(path, rb"<v>42</v>", b"<v>0</v>")
    with pytest.raises(InputError, match="no stored value"):
        read_measurements([path])


def test_a_formula_in_a_column_that_is_not_needed_does_no_harm(book):
    assert read_measurements(book(Chart=[HEADER, *([*row[:7], "=E2"] for row in ROWS)])).lab.tolist() == LAB


def test_a_strict_workbook_is_named_as_such(book):
    (path,) = book(Chart=[HEADER, *ROWS])
    rewrite(path, rb"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main")
    with pytest.raises(InputError, match="Strict Open XML"):
        read_measurements([path])


def test_archives_that_are_too_large_cut_short_or_no_workbook(book, monkeypatch):
    (path,) = book(Chart=[HEADER, *ROWS])
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over"):
        read_measurements([path])
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged workbook"):
        read_measurements([path])
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("chart.csv", "R,G,B")
    with pytest.raises(InputError, match="unpack it"):
        read_measurements([path])
