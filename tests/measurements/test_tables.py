"""CSV and TSV, however they are spelled."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from lattreg_cli.colour import D50, lab_to_xyz
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import Location, read_measurements, read_targets
from sample_data.printer import SimulatedPrinter

CODES = np.vstack([[255, 255, 255], [0, 0, 0], np.random.default_rng(0).integers(0, 256, (38, 3))])
LAB = SimulatedPrinter().lab(CODES / 255).round(2)
HEADERS = [
    "R G B L a b",
    "r g b l a b",
    "R G B L A B",
    "Red Green Blue L* a* b*",
    "RGB_R RGB_G RGB_B LAB_L LAB_A LAB_B",
    "R G B L*(D50) a*(D50) b*(D50)",
    "Rot Grün Blau CIE-L CIE-a CIE-b",
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "chart.dat"

    def read_text(text, encoding="utf-8", **options):
        path.write_bytes(text.encode(encoding))
        return read_measurements([path], **options)

    return read_text


def table(header="R,G,B,L,a,b", rgb=CODES, readings=LAB):
    rows = (",".join([*(f"{v:g}" for v in x), *(f"{v:.4f}" for v in y)]) for x, y in zip(rgb, readings, strict=True))
    return "\n".join([header, *rows, ""])


def with_line(number, text):
    lines = table().split("\n")
    lines[number - 1] = text
    return "\n".join(lines)


def assert_clean(patches, tolerance=1e-9):
    np.testing.assert_allclose(patches.rgb, CODES / 255, atol=1e-5)
    np.testing.assert_allclose(patches.lab, LAB, atol=tolerance)


@settings(max_examples=200)
@given(
    header=st.sampled_from(HEADERS),
    order=st.permutations(range(8)),
    marks=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), (" ", "."), (", ", ".")]),
    scale=st.sampled_from([1, 100, 255, 65535]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "Hahnemühle, sheet B, 10 March", "sep=;", "# R, G, B and their readings"]),
    quote=st.sampled_from(["{}", '"{}"']),
    gaps=st.sets(st.integers(0, len(CODES) + 2), max_size=4),
)
def test_any_ordinary_spelling_gives_the_same_patches(
    read, header, order, marks, scale, encoding, newline, title, quote, gaps
):
    delimiter, point = marks
    rows = [[*header.split(), "Operator", "dE"]]
    for values in np.column_stack([CODES / 255 * scale, LAB]):
        rows.append([*(f"{value:.9g}".replace(".", point) for value in values), "Zoë", "3"])
    lines = [title, *(delimiter.join(quote.format(row[column]) for column in order) for row in rows)]
    for gap in gaps:
        lines.insert(gap, delimiter * (gap % 2 * 7))
    patches = read(newline.join(lines), encoding)
    assert_clean(patches)
    assert f"RGB on 0-{scale}" in patches.notes[0]


@pytest.mark.parametrize(
    ("header", "blue_first"), [("R,G,B,L,A,B", True), ("L,A,B,R,G,B", False), ("b,B,R,G,L,a", False)]
)
def test_blue_and_b_star_are_told_apart_even_where_b_star_is_positive(read, header, blue_first):
    values = {"R": 250, "G": 200, "L": 80, "A": 5}
    twins = iter([20, 70] if blue_first else [70, 20])
    row = ",".join(str(values.get(name.upper()) or next(twins)) for name in header.split(","))
    patches = read(f"{header}\n{row}\n")
    assert (patches.rgb[0, 2] * 255, patches.lab[0, 2]) == pytest.approx((20, 70))


def test_two_b_columns_with_no_clue_are_refused(read):
    with pytest.raises(InputError, match="line 1: has two columns headed B"):
        read("R,G,L,A,B,B\n250,200,80,5,20,70\n")


@pytest.mark.parametrize("scale", [1, 100])
def test_xyz_on_either_scale(read, scale):
    patches = read(table("R,G,B,X,Y,Z", readings=lab_to_xyz(LAB) * scale))
    assert_clean(patches, tolerance=0.2)
    assert f"XYZ on 0-{scale}" in patches.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        table() + "Average,,,50,1,1\n",
        table() + "Measured by Ann\n",
        table("R,G,B,L,a,b\n0-255,0-255,0-255,-,-,-"),
        table("Device,,,Reading,,\nR,G,B,L,a,b"),
        table("# R,G,B,L,a,b"),
        table("R,G,B,L,A,B.1"),
        table().replace("-", "−"),
        table(rgb=CODES[:20], readings=LAB[:20]) + table(rgb=CODES[20:], readings=LAB[20:]),
        "R;G;B;L;a;b\n"
        + "".join(f"{r:,};{g:,};{b:,};{L};{a};{y}\n" for (r, g, b), (L, a, y) in zip(CODES * 257, LAB, strict=True)),
    ],
    ids=["average", "note", "units", "groups", "hash", "pandas", "minus", "pasted", "thousands"],
)
def test_what_spreadsheets_add_is_passed_over(read, text):
    assert_clean(read(text))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2,3,,0,0", "L is empty"),
        (",2,3,50,0,0", "R is empty"),
        ("1,2,3,50,NaN,0", "a is 'NaN'"),
        ("1,2,3,50,0,#N/A", "not a number"),
        ("1,2,3,150,0,0", "L is 150, which is impossible"),
        ("1,2,3,50,0,-400", "b is -400, which is impossible"),
        ("1,2550,3,50,0,0", "G is 2550, which is impossible"),
        ("1,2,-3,50,0,0", "B is -3, which is impossible"),
        ("1,2,3,50,5,0,1,0,2", "decimal commas"),
        ("1,2,3,50", "cut short"),
        ('1,2,"3,50,0,0', "quotation mark"),
    ],
)
def test_a_bad_row_names_its_line(read, row, cause):
    with pytest.raises(InputError, match=f"line 9: .*{cause}"):
        read(with_line(9, row))


def test_a_file_cut_inside_its_last_number_is_refused(read):
    with pytest.raises(InputError, match=r"line 41: .*cut short"):
        read(table()[:-4])
    assert_clean(read(table()[:-1]))


def test_one_wild_value_does_not_change_the_scale(read):
    rgb = CODES / 2.55
    rgb[7, 0] = 150
    with pytest.raises(InputError, match="line 9: R is 150"):
        read(table(rgb=rgb))


@pytest.mark.parametrize("top", [40, 100])
def test_dark_patches_leave_the_scale_in_doubt(read, top):
    codes = (CODES * top / 255).round()
    text = table(rgb=codes, readings=SimulatedPrinter().lab(codes / 255))
    with pytest.raises(InputError, match=r"scale is in doubt.*--rgb-scale"):
        read(text)
    np.testing.assert_allclose(read(text, rgb_scale=255).rgb, codes / 255)


def test_photoshops_15_bit_scale_is_not_taken_for_16(read):
    text = table(rgb=(CODES / 255 * 32768).round())
    with pytest.raises(InputError, match="scale is in doubt"):
        read(text)
    np.testing.assert_allclose(read(text, rgb_scale=32768).rgb, CODES / 255, atol=1e-4)


def test_xyz_that_makes_the_paper_blue_must_say_that_it_is_for_d50(read):
    text = table("R,G,B,X,Y,Z", readings=lab_to_xyz(LAB) / D50 * [95.047, 100, 108.883])
    with pytest.raises(InputError, match="seem to be for D65"):
        read(text)
    assert read("ILLUMINANT D50\n" + text).lab[0, 2] < -20


def test_readings_in_an_unknown_space_are_told_which_are_known(read):
    with pytest.raises(InputError, match="no Lab, XYZ or spectra"):
        read(table("R,G,B,Y,x,y"))


def test_a_dark_chart_with_one_white_is_on_0_255(read):
    codes = np.vstack([CODES[:1], (CODES[1:] * 0.39).round()])
    patches = read(table(rgb=codes, readings=SimulatedPrinter().lab(codes / 255)))
    np.testing.assert_allclose(patches.rgb, codes / 255)


@pytest.mark.parametrize(
    "header",
    [
        "Illuminant: D65\nR,G,B,L,a,b",
        "Illuminant,A\nR,G,B,L,a,b",
        "Illuminant: Horizon\nR,G,B,L,a,b",
        "# D50/10°\nR,G,B,L,a,b",
        "Observer,10\nR,G,B,L,a,b",
        "R,G,B,L*(D65),a*(D65),b*(D65)",
        "R,G,B,L*(C),a*(C),b*(C)",
        "R,G,B,X_D65,Y_D65,Z_D65",
        "R,G,B,L* D50/10°,a* D50/10°,b* D50/10°",
        "R,G,B,L (F2/10),a (F2/10),b (F2/10)",
    ],
)
def test_lab_for_another_light_or_observer_is_refused(read, header):
    with pytest.raises(InputError, match=r"line 1: .*needs D50"):
        read(table(header))


def test_an_illuminant_column_is_heeded(read):
    with pytest.raises(InputError, match=r"line 3: .*illuminant D65"):
        read("R,G,B,L,a,b,Illuminant\n255,0,0,50,60,40,D50\n0,0,255,30,20,-50,D65\n")


def with_column(heading, cells):
    lines = table().splitlines()
    return "".join(f"{line},{cell}\n" for line, cell in zip(lines, [heading, *cells], strict=True))


@pytest.mark.parametrize(
    ("heading", "cell", "cause"),
    [
        ("Light source/angle", "D65/10°", "illuminant D65"),
        ("Einstellung", "D65 10", "illuminant D65"),
        ("", "D65", "illuminant D65"),
        ("Setup", "F11", "illuminant F11"),
        ("Light", "A", "illuminant A"),
        ("Mode", "C/2", "illuminant C"),
        ("Name", "Sample D50/10°", "10° observer"),
        ("Angle", "10°", "10° observer"),
        ("D65/10", "", "illuminant D65"),
        ("Colour scale", "HunterLab", "Hunter Lab"),
        ("Anything", "Hunter Lab", "Hunter Lab"),
    ],
)
def test_a_column_of_any_name_may_state_the_scale(read, heading, cell, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read(with_column(heading, [cell] * len(CODES)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (with_column("Notes", [*(f"note {n}" for n in range(39)), "all read as D65/10"]), "line 41: .*D65"),
        (table("Illuminant,Observer\nA,2\nR,G,B,L,a,b"), "line 2: .*illuminant A"),
        (table("Illuminant D50\nR,G,B,L*(D65),a*(D65),b*(D65)"), "line 2: .*illuminant D65"),
        (table() + "Measured under D65/10\n", "line 42: .*illuminant D65"),
        (table("R,G,B,L (Hunter),a (Hunter),b (Hunter)"), "line 1: .*Hunter Lab"),
        (table("R,G,B,Hunter_L,Hunter_a,Hunter_b"), "line 1: .*Hunter Lab"),
        (table("Hunter L a b\nR,G,B,L,a,b"), "line 1: .*Hunter Lab"),
        (table("R,G,B,L (Oklab),a (Oklab),b (Oklab)"), "line 1: .*Oklab"),
        (table(readings=np.add(LAB, [0, 128, 128])), r"a\* and b\* are offset by 128"),
        (table(readings=LAB * [1, 0.1, 0.1] + [0, 128, 128]), "offset by 128"),
        (table(readings=LAB * [2.55, 1, 1] + [0, 128, 128]), "offset by 128.*0-255"),
    ],
    ids=lambda value: value[-20:],
)
def test_other_colour_scales_are_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Well", [f"D{number}" for number in range(40, 80)]),
        ("Where", [f"C/{number}" for number in range(40)]),
        ("Name", ["Hunter green"] * 40),
        ("Instrument", ["HunterLab MiniScan"] * 40),
        ("Light source/angle", ["D50/2°"] * 40),
        ("Geometry", ["45°/0°"] * 40),
        ("Batch", ["A"] * 40),
        ("Hunter L", ["31.5"] * 40),
    ],
)
def test_a_harmless_column_is_no_declaration(read, heading, cells):
    assert_clean(read(with_column(heading, cells)))


@pytest.mark.parametrize(
    "title",
    [
        "Mitsubishi D70, 2/10/2024",
        "Illuminant D50, 2°",
        "Filter=D65",
        "Illuminant: CIE D50",
        "Illuminant,Geometry\nD50,45/0",
        "Dried at 10 °C",
        "Read by Ann Hunter",
        "HunterLab",
    ],
)
def test_a_harmless_title_is_no_declaration(read, title):
    assert_clean(read(table(f"{title}\nR,G,B,L,a,b")))


def test_a_condition_column_is_chosen_from(read):
    text = "Condition,R,G,B,L,a,b\nM0,255,255,255,95,1,-5\nM2,255,255,255,95,0,1\n"
    assert read(text).lab.tolist() == [[95, 0, 1]]
    assert read(text, condition="m0").lab.tolist() == [[95, 1, -5]]


@pytest.mark.parametrize(
    ("names", "last"),
    [
        ("A1 A2 B1 B7", (1, 2, 7)),
        ("Z1 A2 2A1 2B7", (1, 4, 7)),
        ("A1 Z2 [1 a7", (1, 4, 7)),
        ("A1 B2 A1 B2", (2, 2, 2)),
        ("1-A1 1-B2 2-A1 3-B2", (3, 2, 2)),
        ("A1 A2 A3 A4", None),
        ("red green blue white", None),
    ],
)
def test_locations(read, names, last):
    patches = read("ID,Location,R,G,B,L,a,b\n" + "".join(f"9,{name},255,0,0,50,60,40\n" for name in names.split()))
    assert patches.locations[-1] == (last and Location(*last))
    assert patches.label(3) == f"patch 9 ({names.split()[-1]})"


def test_targets_are_not_readings(tmp_path):
    path = tmp_path / "chart.csv"
    path.write_text("ID,R,G,B,L,a,b,Target_L,Target_a,Target_b\n1,51,0,0,,,,20,30,10\n")
    assert read_targets(path).lab.tolist() == [[20, 30, 10]]
    with pytest.raises(InputError, match="chart without readings"):
        read_measurements([path])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("R,G,B,L,a,b\n", "no patches"),
        ("255,255,255,95,0,0\n", "no header row"),
        ("R,G,B,L,a\n255,255,255,95,0\n", r"no b\* column"),
        ("R,G,L,a,b*\n255,255,95,0,0\n", "no B column"),
        ("C,M,Y,K,L,a,b\n0,0,0,0,95,0,0\n", "CMYK data"),
        ("R,G,B,L,a,b,L\n255,255,255,95,0,-1,90\n", "columns 4 and 7 both hold L"),
        ("PK\3\4", "damaged workbook"),
        ("R,G,B,L,a,b\n" + "255,0,0,50,0,0\n" * 20_001, "limit of 20,000"),
        ("R,G,B,L,a,b" + ",note" * 1000, "1,000 columns"),
        ("x" * 60_000, "limit for a line"),
    ],
    ids=lambda value: value[:20],
)
def test_unusable_tables_say_why(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
