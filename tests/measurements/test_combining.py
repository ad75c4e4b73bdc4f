"""A reference file with its readings, and several charts of one printer."""

import numpy as np
import pytest

from lattreg_cli.errors import InputError
from lattreg_cli.measurements import read_measurements
from lattreg_cli.profiling.coverage import check_coverage
from sample_data.printer import SimulatedPrinter

PRINTER = SimulatedPrinter()


def chart(seed, count=200):
    return np.vstack([[255, 255, 255], np.random.default_rng(seed).integers(0, 256, (count - 1, 3))]) / 255


RGB = chart(0)
LAB = PRINTER.measure(RGB, 0).round(2)


@pytest.fixture
def write(tmp_path):
    def write_table(name, rgb=None, lab=None, ids=None, title=""):
        columns = {"ID": ids} if ids is not None else {}
        columns |= dict(zip("RGB", np.rint(rgb.T * 255), strict=True)) if rgb is not None else {}
        columns |= dict(zip(("L*", "a*", "b*"), lab.T, strict=True)) if lab is not None else {}
        rows = [",".join(map(str, row)) for row in (columns, *zip(*columns.values(), strict=True))]
        (tmp_path / name).write_text("\n".join([title, *rows, ""]))
        return tmp_path / name

    return write_table


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("listed", "read"), [("{}", "{}"), ("{:04}", "{}.0"), ("P{:03}", "p{}")])
def test_readings_join_their_reference_by_id_in_either_order(write, step, listed, read):
    order = np.random.default_rng(1).permutation(len(RGB))
    reference = write("ref", rgb=RGB, ids=[listed.format(n + 1) for n in range(len(RGB))])
    readings = write("read", lab=LAB[order], ids=[read.format(n + 1) for n in order])
    patches = read_measurements([reference, readings][::step])
    np.testing.assert_allclose(patches.rgb, RGB[order])
    np.testing.assert_allclose(patches.lab, LAB[order])
    assert "joined by patch ID" in patches.notes[0]


BLANK = [4, 90, 199]


def left_blank(rows, filler=""):
    lab = LAB.astype(object)
    lab[rows] = filler
    return lab


@pytest.mark.parametrize("filler", ["", "-"])
@pytest.mark.parametrize("is_separate", [False, True])
def test_blank_rows_are_left_out_and_named(write, filler, is_separate):
    ids, lab = range(1, 201), left_blank(BLANK, filler)
    files = (
        [write("ref", RGB, ids=ids), write("read", lab=lab, ids=ids)] if is_separate else [write("a", RGB, lab, ids)]
    )
    patches = read_measurements(files)
    np.testing.assert_allclose(patches.rgb, np.delete(RGB, BLANK, axis=0))
    np.testing.assert_allclose(patches.lab, np.delete(LAB, BLANK, axis=0))
    assert patches.notes[-1].endswith(
        "no reading for 3 of its patches, which are left out: patch 5, patch 91, patch 200"
    )
    assert patches.origins[4].row == 6


def test_too_many_blank_rows_ask_for_their_readings(write):
    with pytest.raises(InputError, match="measure the patches that have no reading yet"):
        check_coverage(read_measurements([write("a", RGB, left_blank(range(20, 200)))]))


def test_a_blank_row_may_lack_its_empty_cells(write):
    path = write("a", RGB, left_blank([4, 90]))
    path.write_text(path.read_text().replace(",,,", ""))
    assert read_measurements([path]).notes[-1].endswith("row 5, row 91")


@pytest.mark.parametrize("form", ["ids", "rgb", "copy"])
@pytest.mark.parametrize("step", [1, -1])
def test_a_second_file_supplies_the_blank_rows(write, form, step):
    rows = np.flatnonzero(RGB.max(axis=1) < 100 / 255)[:2]  # on their own, these could be on 0-100
    first = write("first", RGB, left_blank(rows), range(1, 201))
    second = {
        "ids": lambda: write("second", lab=LAB[rows], ids=rows + 1),
        "rgb": lambda: write("second", RGB[rows], LAB[rows]),
        "copy": lambda: write("second", RGB, left_blank(np.delete(np.arange(200), rows)), range(1, 201)),
    }[form]()
    patches = read_measurements([first, second][::step])
    order = np.argsort([int(name) for name in patches.ids])
    np.testing.assert_allclose(patches.rgb[order], RGB)
    np.testing.assert_allclose(patches.lab[order], LAB)
    assert not any("no reading" in note for note in patches.notes)


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ('CREATED\t"2022-01-08T18:06:18"', "2022-01-08T18:06:18"),
        ('CREATED "Sun Jun  3 15:05:10 2018"', "2018-06-03T15:05:10"),
        ('CREATED "8/10/2005"  # Time: 10:33', "2005-08-10T10:33:00"),
        ("Date,2026-03-01", "2026-03-01"),
        ("# Measured on: 3 March 2026 2:05 pm", "2026-03-03T14:05:00"),
        ("Datum;01.02.2026", "2026-02-01"),
        ("Date,25/02/2026", "2026-02-25"),
        ("Date,01/02/2026", None),
        ("Date,2026-13-45", None),
        ('CREATED "May 2015"', None),
    ],
)
def test_the_date_is_read_where_it_is_beyond_doubt(write, title, expected):
    found = read_measurements([write("a", RGB, LAB, title=title)]).measured_on
    assert (found and found.isoformat()) == expected


def test_files_without_ids_join_by_row_only_if_equally_long(write):
    reference = write("ref", rgb=RGB)
    assert "joined by row order" in read_measurements([reference, write("read", lab=LAB)]).notes[0]
    with pytest.raises(InputError, match="199 readings for the 200 patches"):
        read_measurements([reference, write("short", lab=LAB[1:])])


def test_a_reading_that_the_reference_lacks_is_named(write):
    files = [write("ref", rgb=RGB, ids=range(1, 201)), write("read", lab=LAB, ids=range(2, 202))]
    with pytest.raises(InputError, match="line 202: patch 201 is not in"):
        read_measurements(files)


def test_pages_share_one_reference_and_unread_patches_are_noted(write):
    reference = write("ref", rgb=RGB, ids=range(1, 201))
    pages = [write("one", lab=LAB[:100], ids=range(1, 101)), write("two", lab=LAB[100:198], ids=range(101, 199))]
    patches = read_measurements([*pages, reference])
    np.testing.assert_allclose(patches.rgb, RGB[:198])
    assert "2 of its patches, which are left out: patch 199, patch 200" in patches.notes[-1]


def test_two_charts_with_the_same_ids_pair_up_in_order(write):
    other, ids = chart(1), range(1, 201)
    first = [write("a.ref", rgb=RGB, ids=ids), write("a.read", lab=LAB, ids=ids)]
    second = [write("b.read", lab=PRINTER.measure(other, 1), ids=ids), write("b.ref", rgb=other, ids=ids)]
    np.testing.assert_allclose(read_measurements(first + second).rgb, np.vstack([RGB, other]))
    with pytest.raises(InputError, match="alike"):
        read_measurements([*first, second[1]])


def test_a_reference_beside_whole_readings_must_be_their_chart(write):
    whole = write("whole", RGB, LAB)
    assert len(read_measurements([write("ref", rgb=RGB), whole])) == 200
    with pytest.raises(InputError, match="other: is a chart without readings"):
        read_measurements([write("other", rgb=chart(1)), whole])


def test_a_second_reading_counts_and_a_second_copy_does_not(write):
    first = write("first", RGB, LAB)
    assert len(read_measurements([first, write("again", RGB, PRINTER.measure(RGB, 1))])) == 400
    patches = read_measurements([first, write("copy", RGB[::-1], LAB[::-1])])
    assert len(patches) == 200
    assert "counted once" in patches.notes[1]


@pytest.mark.parametrize("step", [1, -1])
def test_an_earlier_save_of_the_same_readings_is_counted_once(write, step):
    patches = read_measurements([write("early", RGB[:120], LAB[:120]), write("late", RGB, LAB)][::step])
    np.testing.assert_allclose(patches.lab, LAB)


def test_a_misread_strip_or_white_is_no_disagreement(write):
    lab = PRINTER.measure(RGB, 1)
    lab[:30] = lab[:30][::-1]
    assert len(read_measurements([write("first", RGB, LAB), write("again", RGB, lab)])) == 400


def test_two_papers_are_refused(write):
    other = chart(1, 150)
    bluer = PRINTER.measure(other, 1) + np.outer(other.min(axis=1), [0, 1.5, -5])
    with pytest.raises(InputError, match="cannot be pooled: paper white is"):
        read_measurements([write("first", RGB, LAB), write("second", other, bluer)])


def test_files_that_have_drifted_are_pooled_as_read_for_the_checks(write):
    files, drifted = [write("first", RGB, LAB)], PRINTER.measure(RGB**1.3, 1)
    patches = read_measurements([*files, second := write("second", RGB, drifted)])
    np.testing.assert_allclose(patches.lab, np.vstack([LAB, drifted]))
    assert {origin.file for origin in patches.origins[200:]} == {str(second)}


PAGES = [slice(0, 80), slice(80, 160), slice(160, 200)]


@pytest.mark.parametrize("given", [(0, 1, 2), (0, 2, 1), (2, 1, 0)])
@pytest.mark.parametrize("numbered", [False, True], ids=["no IDs", "IDs start again"])
def test_one_file_for_each_page(write, given, numbered):
    pages = [
        write(f"page{n}", lab=LAB[page], ids=range(1, len(LAB[page]) + 1) if numbered else None)
        for n, page in enumerate(PAGES)
    ]
    patches = read_measurements([write("ref", rgb=RGB, ids=range(1, 201)), *(pages[n] for n in given)])
    np.testing.assert_allclose(np.hstack([patches.rgb, patches.lab]), np.hstack([RGB, LAB]))
    assert patches.origin(85)[:4] == (str(pages[1]), 6, 8, "86")


def test_a_page_that_is_missing_or_short_is_refused(write):
    pages = [write(f"page{n}", lab=LAB[page]) for n, page in enumerate(PAGES[:2])]
    with pytest.raises(InputError, match=r"80 \+ 80 readings without IDs do not make up the 200 patches"):
        read_measurements([write("ref", rgb=RGB), *pages])


def test_a_page_read_twice_is_not_taken_for_the_next(write):
    twice = [write(f"read{n}", lab=PRINTER.measure(RGB[:100], n), ids=range(1, 101)) for n in (1, 2)]
    patches = read_measurements([write("ref", rgb=RGB, ids=range(1, 201)), *twice])
    np.testing.assert_allclose(patches.rgb, np.vstack([RGB[:100]] * 2))


def test_pages_keep_their_numbers_and_a_second_chart_gets_further_ones(write):
    places = [f"{n // 100 + 1}-{'ABCDEFGHIJ'[n // 10 % 10]}{n % 10 + 1}" for n in range(200)]
    pages = [write(f"page{n}", lab=LAB[n : n + 100]) for n in (0, 100)]
    again = write("again", RGB, PRINTER.measure(RGB, 1), ids=places)
    patches = read_measurements([write("ref", rgb=RGB, ids=places), *pages, again])
    assert [location.page for location in patches.locations[::100]] == [1, 2, 3, 4]


def test_stated_conditions_must_agree(write):
    files = [
        write(name, RGB, PRINTER.measure(RGB, n), title=f"Condition: {name}") for n, name in enumerate(["M0", "M2"])
    ]
    with pytest.raises(InputError, match=r"different conditions.*holds M0.*holds M2"):
        read_measurements(files)
