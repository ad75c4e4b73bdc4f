import csv
import json
import shutil
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import tifffile

import lattreg_cli
from lattreg_cli.charts.choices import page_size
from lattreg_cli.charts.layout import strip_name
from lattreg_cli.colour import delta_e76
from lattreg_cli.icc.container import read_profile
from lattreg_cli.measurements import read_targets
from lattreg_cli.measurements.cgats import read_cgats
from lattreg_cli.transform.cms import from_lab, to_lab
from sample_data.measure import measure_chart
from sample_data.printer import SimulatedPrinter

PIXELS_A_MM = 300 / 25.4


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def codes_of(path):
    return np.array([[int(row[channel]) for channel in "RGB"] for row in rows_of(path)])


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("strip, name", [(0, "A"), (25, "Z"), (26, "AA"), (701, "ZZ"), (702, "AAA")])
def test_strip_names(strip, name):
    assert strip_name(strip) == name


@pytest.mark.parametrize(
    "text, sides",
    [
        ("a3+", (329, 483)),
        ("4x6", (101.6, 152.4)),
        ("13X19", (330.2, 482.6)),
        ("100x148", (100, 148)),
        ("100 × 148,5 mm", (100, 148.5)),
        ("10x15cm", (100, 150)),
        ("8x10in", (203.2, 254)),
    ],
)
def test_page_sizes(text, sides):
    assert page_size(text)[1:] == sides
    assert page_size(page_size(text).name) == page_size(text)


@pytest.mark.parametrize(
    "size, image, top, pages",
    [("A4", (273, 186), 20, 2), ("letter", (255.4, 191.9), 20, 2), ("4x6", (139.4, 88.6), 26.5, 7)],
)
def test_pages_are_untagged_fit_inside_the_margins_and_hold_the_listed_values(lattreg, size, image, top, pages):
    result = json.loads(lattreg("chart", "--patches", 700, "--paper", size, "-o", "Hahnemühle 2.0", "--json").stdout)
    assert len(result["pages"]) == pages
    found = []
    for path in result["pages"]:
        with tifffile.TiffFile(path) as tiff:
            page, pixels = tiff.pages[0], tiff.asarray()
            assert page.iccprofile is None and page.resolution == (300, 300) and pixels.dtype == np.uint8
        assert np.array(pixels.shape[:2]) / PIXELS_A_MM == pytest.approx(image, abs=0.1)
        for y, x in product(np.arange(top + 4.5, image[0] - 4.4, 9), np.arange(10.5, image[1] - 4.4, 9)):
            row, column = round(y * PIXELS_A_MM) - 45, round(x * PIXELS_A_MM) - 45
            patch = pixels[row : row + 90, column : column + 90]
            assert (patch == patch[0, 0]).all()
            found.append(patch[0, 0])
    assert np.array_equal(found[:700], codes_of("Hahnemühle 2.0.csv"))
    assert np.min(found[700:]) == 255


def test_the_three_lists_agree(lattreg):
    lattreg("chart", "-n", 64, "-o", "c.csv")
    rows, codes = rows_of("c.csv"), codes_of("c.csv")
    assert [rows[21][name] for name in ("ID", "Location", "L", "a", "b")] == ["22", "B2", "", "", ""]
    for name, scale in (("c.txt", 1), ("c.ti1", 2.55)):
        table = read_cgats(Path(name).read_text(), name)[0].numbers([0, 1, 2, 3])
        assert table[:, 0].tolist() == list(range(1, 65))
        assert scale * table[:, 1:] == pytest.approx(codes, abs=1e-3)
    for name in ("c.csv", "c.txt", "c.ti1"):
        assert "without readings" in lattreg("profile", name, code=1).stderr


@pytest.mark.parametrize(
    "instrument, options",
    [("i1pro", "-ii1 -p127x177.8"), ("i1pro3plus", "-i3p -p127x177.8"), ("colormunki", "-iCM -p111x177.8")],
)
def test_a_strip_readers_pages_are_printtargs_beside_a_legend(lattreg, program, instrument, options):
    printtarg = program("printtarg")
    chart = lattreg_cli.make_chart(64, "c", paper="5x7", instrument=instrument)
    shutil.copy("c.ti1", "own.ti1")
    subprocess.run([printtarg, *options.split(), "-m6.5", "-t300", "-R1", "own"], check=True, capture_output=True)
    for ours, theirs in zip(chart.files.pages, sorted(Path().glob("own*.tif")), strict=True):
        ours, theirs = tifffile.imread(ours), tifffile.imread(theirs)
        assert np.array(ours.shape[:2]) / PIXELS_A_MM == pytest.approx([177.8 - 13, 127 - 13], abs=0.2)
        coloured = np.flatnonzero(np.ptp(theirs, axis=2).any(axis=0))  # the columns that the strips take up
        shift = ours.shape[1] - theirs.shape[1]
        assert np.array_equal(ours[:, coloured + shift], theirs[:, coloured])
        assert ours[:, : coloured[0] + shift].min() == 0
    ours, theirs = (read_cgats(Path(name).read_text(), name)[0].rows for name in ("c.ti2", "own.ti2"))
    assert ours == theirs
    assert [[row["ID"], row["Location"]] for row in rows_of("c.csv")] == [row[:2] for row in ours[:64]]


def test_the_loop_closes_through_a_strip_readers_layout(lattreg, program, sample_profile):
    fakeread = program("fakeread")
    steps = lattreg("chart", "-n", 150, "--instrument", "i1pro", "-o", "c").stderr
    assert "chartread c\n" in steps and "lattreg profile c.ti3" in steps
    subprocess.run([fakeread, sample_profile, "c"], check=True, capture_output=True)
    lattreg("profile", "c.ti3", "--grid", 9)
    rgb = np.random.default_rng(0).random((500, 3))
    assert delta_e76(*(to_lab(rgb, read_profile(path)) for path in (sample_profile, Path("c.icc")))).mean() < 0.5

    lattreg("chart", "--verify", "-n", 60, "-p", sample_profile, "--instrument", "i1pro")
    subprocess.run([fakeread, sample_profile, "verify"], check=True, capture_output=True)
    result = lattreg("evaluate", "verify.ti3", "--target", "verify.csv", "-p", sample_profile, "--json")
    assert json.loads(result.stdout)["print"]["mean"] < 0.5


def test_a_strip_readers_chart_is_made_again_alike_and_replaced_whole(lattreg, program):
    program("printtarg")
    layouts = []
    for _ in range(2):
        lattreg("chart", "-n", 64, "--instrument", "i1pro", "--paper", "4x6")
        layouts.append(read_cgats(Path("chart.ti2").read_text(), "chart.ti2")[0].rows)
    assert layouts[0] == layouts[1]
    assert "larger page" in lattreg("chart", "-n", 64, "--instrument", "i1pro3plus", "--paper", "50x50", code=1).stderr
    lattreg("chart", "-n", 64)
    assert not Path("chart.ti2").exists()


def test_a_missing_printtarg_is_explained(lattreg, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "apt install argyll" in lattreg("chart", "--instrument", "i1pro", code=1).stderr
    assert not contents()


def test_verification_targets_are_printable_and_converted_without_rounding_error(lattreg, sample_profile):
    lattreg("chart", "--verify", "-p", sample_profile)
    chart = read_targets(Path("verify.csv"))
    assert len(np.unique(chart.rgb, axis=0)) == 200
    rounding = 255 * np.abs(from_lab(chart.lab, read_profile(sample_profile), "absolute") - chart.rgb)
    assert rounding.max() <= 0.5 and rounding.mean() < 0.05  # plain rounding gives 0.25
    assert np.percentile(delta_e76(SimulatedPrinter().lab(chart.rgb), chart.lab), 95) < 1


@pytest.mark.parametrize("name", ["c.csv", "c.txt", "c.ti1", "c-page1.tif"])
def test_other_files_are_replaced_only_by_force(lattreg, name):
    Path(name).write_text("my work")
    assert name in lattreg("chart", "-n", 64, "-o", "c", code=1).stderr
    assert contents() == {name: b"my work"}
    lattreg("chart", "-n", 64, "-o", "c", "--force")
    assert contents()[name] != b"my work"


def test_an_unread_chart_is_replaced_whole_but_a_filled_one_is_not(lattreg):
    lattreg("chart", "-n", 700)
    Path("chart-page9.tif").write_text("my work")
    Path("chart.ti2").write_text("my work")
    lattreg("chart", "-n", 64)
    names = {name for name in contents() if not name.endswith(".bak")}
    assert names == {"chart-page1.tif", "chart-page9.tif", "chart.csv", "chart.ti1", "chart.ti2", "chart.txt"}
    measure_chart(Path("chart.csv"), Path("chart.csv"))
    before = contents()
    assert "chart.csv: exists and is not a blank chart list" in lattreg("chart", "-n", 64, code=1).stderr
    assert contents() == before


def test_a_read_only_page_keeps_its_chart(lattreg):
    lattreg("chart", "-n", 700)
    Path("chart-page2.tif").chmod(0o444)
    before = contents()
    assert "read-only" in lattreg("chart", "-n", 64, code=1).stderr
    assert contents() == before


def test_under_the_default_name_another_profiles_chart_is_kept(lattreg, sample_profile):
    for name in ("a.icc", "b.icc"):
        shutil.copy(sample_profile, name)
    for _ in range(2):
        lattreg("chart", "--verify", "-n", 20, "-p", "a.icc")
    before = contents()
    assert "another source" in lattreg("chart", "--verify", "-n", 30, "-p", "b.icc", code=1).stderr
    assert contents() == before
    lattreg("chart", "--verify", "-n", 30, "-p", "b.icc", "-o", "verify")
    assert len(rows_of("verify.csv")) == 30


@pytest.mark.parametrize(
    "arguments, code, words",
    [
        (["-n", 10], 2, "64 to 20000"),
        (["-n", 20001], 2, "64 to 20000"),
        (["-p", "x.icc"], 2, "add --verify"),
        (["--paper", "B9"], 2, "not a page size"),
        (["--paper", "8x10"], 2, "8x10in"),
        (["--pages", 1, "-n", 100], 2, "only one of them"),
        (["--pages", 0], 2, "number of pages is 0"),
        (["--pages", 1, "--paper", "60x60"], 2, "holds 8 patches"),
        (["--verify"], 1, "no RGB printer profile"),
        (["-o", "nowhere/c"], 1, "no folder"),
        (["-o", "-"], 1, "standard output"),
    ],
)
def test_refusals(lattreg, arguments, code, words):
    assert words in lattreg("chart", *arguments, code=code).stderr
    assert not contents()


@pytest.mark.parametrize("instrument", [None, "colormunki"])
def test_pages_are_filled_and_one_more_patch_takes_another(lattreg, program, sample_profile, instrument):
    if instrument:
        program("printtarg")
    options = {"paper": "5x7", "instrument": instrument, "verify": sample_profile}
    filled = lattreg_cli.make_chart(output="a", pages=2, **options)
    assert len(filled.files.pages) == 2
    spilled = lattreg_cli.make_chart(filled.patches + 1, "b", **options)
    assert len(spilled.files.pages) == 3 and "--pages 2 would save" in spilled.remarks[0] and not filled.remarks


def test_the_function_writes_only_when_asked_and_raises_input_errors(lattreg):
    chart = lattreg_cli.make_chart(64)
    assert chart.rgb.shape == (64, 3) and len(repr(chart)) < 200 and not contents()
    for wrong in ({"patches": "many"}, {"paper": 4}, {"instrument": "eye"}, {"verify": "none.icc"}, {"output": 3}):
        with pytest.raises(lattreg_cli.InputError):
            lattreg_cli.make_chart(**wrong)


def test_apply_refuses_a_charts_page(lattreg, sample_profile):
    lattreg("chart", "-n", 64, "--paper", "4x6")
    refusal = lattreg("apply", "chart-page1.tif", "-p", sample_profile, code=1).stderr
    assert "chart" in refusal.replace("chart-page1", "") and not list(Path().glob("*.print.*"))
