import csv
import json
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import tifffile

from lattreg_cli.charts import spreading
from lattreg_cli.charts.chart import LEAST_CONTRAST, likely_lab
from lattreg_cli.charts.patch_set import choose_patches, profiling_chart
from lattreg_cli.charts.sizes import strip_name
from lattreg_cli.color import delta_e76
from lattreg_cli.icc.container import read_profile
from lattreg_cli.measurements import Patches, read_targets
from lattreg_cli.measurements.cgats import read_cgats
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.profiling.coverage import check_coverage
from lattreg_cli.transform.cms import from_lab
from sample_data.measure import measure_chart
from sample_data.printer import SimulatedPrinter

PRINTER = SimulatedPrinter()


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def codes_of(path):
    return np.array([[int(row[channel]) for channel in "RGB"] for row in rows_of(path)])


@pytest.mark.parametrize("count", [64, 201, 1500])
def test_a_chart_has_its_anchors_and_can_be_profiled(count):
    codes = profiling_chart(count).codes
    listed = list(map(tuple, codes.tolist()))
    assert len(listed) == count == len(set(listed)) + 4
    assert set(product([0, 255], repeat=3)) <= set(listed)
    assert listed.count((0, 0, 0)) == listed.count((255, 255, 255)) == 3
    chroma = np.ptp(codes, axis=1)
    assert len(set(codes[chroma == 0, 0])) >= 8
    assert ((chroma > 0) & (chroma < 30)).sum() >= 5
    check_coverage(Patches(codes / 255, PRINTER.lab(codes / 255), tuple(map(str, range(count)))))

    lab = likely_lab(codes)
    for step in (1, 20, 29):
        assert delta_e76(lab[step:], lab[:-step]).min() >= LEAST_CONTRAST


def test_the_patches_teach_the_model_more_than_random_ones():
    random, exact = np.random.default_rng(0), SimulatedPrinter(noise=0.05)
    probes = random.random((2000, 3))

    def error(rgb):
        return delta_e76(fit_printer_model(rgb, exact.measure(rgb)).predict(probes), exact.lab(probes)).mean()

    assert error(choose_patches(100) / 255) < error(np.vstack([np.ones(3), random.random((99, 3))]))


def test_the_gradient_that_places_the_patches():
    rgb, probes, direction = np.random.default_rng(0).random((3, 40, 3))
    probes = spreading._typical_terms(probes)
    low, high = (spreading._mean_variance(rgb + step * direction, probes)[0] for step in (-1e-5, 1e-5))
    assert np.vdot(spreading._mean_variance(rgb, probes)[1], direction) == pytest.approx((high - low) / 2e-5, rel=1e-3)


@pytest.mark.parametrize("strip, name", [(0, "A"), (25, "Z"), (26, "AA"), (701, "ZZ"), (702, "AAA")])
def test_strip_names(strip, name):
    assert strip_name(strip) == name


@pytest.mark.parametrize(
    "paper, millimetres, pages", [("A4", (297, 210), 2), ("letter", (279.4, 215.9), 2), ("A3", (420, 297), 1)]
)
def test_pages_are_untagged_and_hold_the_listed_values(lattreg, paper, millimetres, pages):
    result = json.loads(lattreg("chart", "--patches", 700, "--paper", paper, "-o", "Hahnemühle 2.0", "--json").stdout)
    assert len(result["pages"]) == pages
    found = []
    for path in result["pages"]:
        with tifffile.TiffFile(path) as tiff:
            page, pixels = tiff.pages[0], tiff.asarray()
            assert page.iccprofile is None and page.resolution == (300, 300) and pixels.dtype == np.uint8
        assert np.array(pixels.shape[:2]) / 300 * 25.4 == pytest.approx(millimetres, abs=0.1)
        # 9 mm patches, from 18 mm across and 32 mm down to the 12 mm margins.
        for y, x in product(np.arange(36.5, millimetres[0] - 16.4, 9), np.arange(22.5, millimetres[1] - 16.4, 9)):
            top, left = round(y * 300 / 25.4) - 45, round(x * 300 / 25.4) - 45
            patch = pixels[top : top + 90, left : left + 90]
            assert (patch == patch[0, 0]).all()
            found.append(patch[0, 0])
    assert np.array_equal(found[:700], codes_of("Hahnemühle 2.0.csv"))
    assert np.min(found[700:]) == 255


def test_the_three_lists_agree(lattreg):
    lattreg("chart", "-n", 100, "-o", "c.csv")
    rows, codes = rows_of("c.csv"), codes_of("c.csv")
    assert [rows[21][name] for name in ("ID", "Location", "L", "a", "b")] == ["22", "B2", "", "", ""]
    for name, scale in (("c.txt", 1), ("c.ti1", 2.55)):
        table = read_cgats(Path(name).read_text(), name)[0].numbers([0, 1, 2, 3])
        assert table[:, 0].tolist() == list(range(1, 101))
        assert scale * table[:, 1:] == pytest.approx(codes, abs=1e-3)
    for name in ("c.csv", "c.txt", "c.ti1"):
        assert "without readings" in lattreg("profile", name, code=1).stderr


def test_the_loop_closes_through_argyll(lattreg, program, sample_profile):
    lattreg("chart", "--verify", "-n", 60, "-p", sample_profile)
    subprocess.run([program("printtarg"), "-ii1", "-pA4", "-t50", "verify"], check=True, capture_output=True)
    laid_out = read_cgats(Path("verify.ti2").read_text(), "verify.ti2")[0].numbers([2, 3, 4])
    assert 2.55 * laid_out[:60] == pytest.approx(codes_of("verify.csv"), abs=1e-2)

    subprocess.run([program("fakeread"), sample_profile, "verify"], check=True, capture_output=True)
    result = lattreg("evaluate", "verify.ti3", "--target", "verify.csv", "-p", sample_profile, "--json")
    assert json.loads(result.stdout)["print"]["mean"] < 0.5


def test_verification_targets_are_printable_and_converted_without_rounding_error(lattreg, sample_profile):
    lattreg("chart", "--verify", "-p", sample_profile)
    chart = read_targets(Path("verify.csv"))
    assert len(np.unique(chart.rgb, axis=0)) == 200
    rounding = 255 * np.abs(from_lab(chart.lab, read_profile(sample_profile), "absolute") - chart.rgb)
    assert rounding.max() <= 0.5 and rounding.mean() < 0.05  # plain rounding gives 0.25
    assert np.percentile(delta_e76(PRINTER.lab(chart.rgb), chart.lab), 95) < 1


@pytest.mark.parametrize("name", ["c.csv", "c.txt", "c.ti1", "c-page1.tif"])
def test_other_files_are_never_replaced(lattreg, name):
    Path(name).write_text("my work")
    assert name in lattreg("chart", "-n", 64, "-o", "c", code=1).stderr
    assert [path.read_text() for path in Path().iterdir()] == ["my work"]


def test_an_unread_chart_is_replaced_whole_but_a_filled_one_is_not(lattreg):
    lattreg("chart", "-n", 700)
    lattreg("chart", "-n", 64)
    assert sorted(map(str, Path().iterdir())) == ["chart-page1.tif", "chart.csv", "chart.ti1", "chart.txt"]
    measure_chart(Path("chart.csv"), Path("chart.csv"))
    filled = Path("chart.csv").read_bytes()
    assert "holds readings" in lattreg("chart", "-n", 64, code=1).stderr
    assert Path("chart.csv").read_bytes() == filled


@pytest.mark.parametrize(
    "arguments, code, words",
    [
        (["-n", 10], 2, "64 to 20000"),
        (["-n", 20001], 2, "64 to 20000"),
        (["-p", "x.icc"], 2, "add --verify"),
        (["--verify"], 1, "no RGB printer profile"),
        (["-n", 64, "-o", "nowhere/c"], 1, "no folder"),
    ],
)
def test_refusals(lattreg, arguments, code, words):
    assert words in lattreg("chart", *arguments, code=code).stderr
    assert not list(Path().iterdir())
