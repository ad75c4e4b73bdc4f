"""Profiles that ArgyllCMS has made or changed. The spectra are simulated."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import lattreg_cli
from lattreg_cli.colour import delta_e76
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.icc.container import read_profile
from lattreg_cli.measurements import read_measurements
from lattreg_cli.measurements.cgats import format_cgats
from lattreg_cli.transform.cms import to_lab

BANDS = np.arange(380, 731, 10)
CHART = np.vstack([np.indices((2, 2, 2)).reshape(3, -1).T, quasi_random_rgb(80)])


def ti3(rgb):
    dyes = np.exp(-(((BANDS[:, None] - [630, 540, 430]) / 55.0) ** 2))
    values = 100 * np.hstack([rgb, 0.88 * 10 ** (-1.2 * (1 - rgb) @ dyes.T)])
    rows = [[str(number), *(f"{value:.4f}" for value in row)] for number, row in enumerate(values, 1)]
    keywords = {"DEVICE_CLASS": "OUTPUT", "COLOR_REP": "iRGB_XYZ", "SPECTRAL_BANDS": "36"}
    keywords |= {"SPECTRAL_START_NM": "380.0", "SPECTRAL_END_NM": "730.0"}
    return format_cgats(["SAMPLE_ID", "RGB_R", "RGB_G", "RGB_B", *map("SPEC_{}".format, BANDS)], rows, keywords, "CTI3")


def cal(gamma):
    rows = [[f"{value:.6f}", *[f"{value**gamma:.6f}"] * 3] for value in np.linspace(0, 1, 256)]
    keywords = {"DEVICE_CLASS": "OUTPUT", "COLOR_REP": "iRGB"}
    return format_cgats(["RGB_I", "RGB_R", "RGB_G", "RGB_B"], rows, keywords, "CAL")


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize(("light", "options", "named"), [("A", [], None), ("D65", ["-nc"], "D65")])
def test_a_profile_for_another_light_scores_as_profcheck_scores_it(lattreg, program, light, options, named):
    Path("chart.ti3").write_text(ti3(CHART))
    Path("test.ti3").write_text(ti3(np.vstack([np.ones(3), np.random.default_rng(0).random((15, 3))])))
    run(program("colprof"), "-ql", "-bn", "-i", light, *options, "-O", "p.icc", "chart")
    theirs = float(re.search(r"avg\. = ([\d.]+)", run(program("profcheck"), "-i", light, "test.ti3", "p.icc"))[1])
    ours = lattreg_cli.evaluate("p.icc", "test.ti3", illuminant=named)
    assert ours.forward.mean == pytest.approx(theirs, abs=0.1)
    assert lattreg_cli.compare("p.icc", "test.ti3", illuminant=named).rows[0].mean < theirs + 0.5


@pytest.mark.parametrize("gamma", [1, 1.2])
def test_calibration_curves_are_noted_unless_they_change_nothing(tmp_path, gamma):
    (tmp_path / "a.ti3").write_text(ti3(CHART) + cal(gamma))
    assert ("(CAL) curves" in read_measurements([tmp_path / "a.ti3"]).notes[-1]) == (gamma != 1)


def test_applycal_can_put_its_curves_into_a_profile(lattreg, program, sample_profile):
    Path("a.cal").write_text(cal(1.2))
    run(program("applycal"), "a.cal", sample_profile, "out.icc")
    calibrated = to_lab(CHART**1.2, read_profile(Path("out.icc")))
    assert delta_e76(calibrated, to_lab(CHART, read_profile(sample_profile))).max() < 0.1
    assert "applycal" in lattreg("evaluate", "-p", "out.icc", code=1).stderr
