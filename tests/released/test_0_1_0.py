"""What version 0.1.0 stored still opens. The files here were made by commit 44ea1b0 from the simulated sample data."""

import json
import shutil
from pathlib import Path

import pytest

from lattreg_cli.icc.container import read_profile
from lattreg_cli.icc.tags import decode_text
from lattreg_cli.measurements import embedded_measurements
from lattreg_cli.profiling.settings import ProfileSettings, embedded_settings
from sample_data.measure import measure_chart

STORED = ProfileSettings(grid=9, icc_version=4, copyright="© Sample studio", source_gamut="Adobe RGB")


@pytest.fixture
def released(lattreg):
    for name in ("profile.icc", "verify.csv", "lattreg.yaml"):
        shutil.copy(Path(__file__).with_name("0.1.0") / name, name)
    return lattreg


def test_the_profile_opens_whole(released):
    profile = read_profile(Path("profile.icc"))
    assert embedded_settings(profile) == STORED and len(embedded_measurements(profile)) == 700
    assert json.loads(released("evaluate", "--json").stdout)["forward"]["mean"] == pytest.approx(0.26, abs=0.02)


def test_a_rebuild_keeps_its_settings(released):
    Path("lattreg.yaml").unlink()
    released("profile", "profile.icc", "-o", "again.icc")
    again = read_profile(Path("again.icc"))
    assert embedded_settings(again) == STORED and again.version == 4
    assert decode_text(again.tags["cprt"]) == STORED.copyright


def test_the_verification_chart_still_verifies_it(released):
    measure_chart(Path("verify.csv"), Path("readings.csv"))
    result = json.loads(released("evaluate", "readings.csv", "--target", "verify.csv", "--json").stdout)
    assert result["basis"] == "verification" and result["print"]["mean"] == pytest.approx(0.43, abs=0.02)


def test_the_settings_file_still_sets_each_command(released, samples):
    shutil.copy(samples / "image.tif", "image.tif")
    assert json.loads(released("apply", "image.tif", "--json").stdout)["intent"] == "perceptual"
    assert json.loads(released("chart", "-n", 100, "--json").stdout)["paper"] == "Letter"
    released("profile", samples / "measurements.csv")
    assert embedded_settings(read_profile(Path("measurements.icc"))) == STORED
