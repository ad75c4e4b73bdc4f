import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pytest
import yaml

from lattreg_cli.cli.config import KEYS
from lattreg_cli.cli.main import main
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import read_profile
from lattreg_cli.icc.tags import encode_text
from lattreg_cli.profiling.settings import SETTINGS_TAG, ProfileSettings, embedded_settings
from lattreg_cli.transform.cms import from_lab, to_lab
from sample_data.printer import SimulatedPrinter

CONFIGS = Path(__file__).resolve().parents[2] / "configs"
QUICK = ("--grid", 9)


@pytest.fixture
def readings(samples):
    return samples / "measurements.csv"


def test_the_profile_is_named_after_the_input_and_summed_up(lattreg, readings):
    shutil.copy(readings, "Hahnemühle.csv")
    result = lattreg("profile", "Hahnemühle.csv", *QUICK)
    assert read_profile(Path("Hahnemühle.icc")).description == "Hahnemühle" and result.stderr == ""
    assert all(words in result.stdout for words in ("700", "Paper white", "Black", "cross-validated", "Hahnemühle.icc"))


def test_json_and_repeatable_bytes(lattreg, readings, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1600000000")
    result = json.loads(lattreg("profile", readings, "--json", "--icc-version", 4).stdout)
    assert result["patches"] == 700 and result["paper_white"] == pytest.approx(SimulatedPrinter().paper, abs=0.3)
    first = Path(result["profile"]).read_bytes()
    lattreg("profile", readings, "--icc-version", 4)
    assert Path("measurements.icc").read_bytes() == first and first[8] == 4 and int.from_bytes(first[24:26]) == 2020


def test_rebuilding_keeps_the_old_profile(lattreg, sample_profile):
    shutil.copy(sample_profile, "old.icc")
    assert json.loads(lattreg("profile", "old.icc", "--json", *QUICK).stdout)["profile"] == "old.lattreg.icc"
    assert "also an input" in lattreg("profile", "old.icc", "-o", "./old.icc", code=1).stderr
    assert Path("old.icc").read_bytes() == sample_profile.read_bytes()


def test_another_programs_profile_is_not_replaced_by_default(lattreg, readings, sample_profile):
    theirs = sample_profile.read_bytes().replace(SETTINGS_TAG.encode(), b"xxxx", 1)
    Path("measurements.icc").write_bytes(theirs)
    assert "--force" in lattreg("profile", readings, code=1).stderr
    assert Path("measurements.icc").read_bytes() == theirs


def test_other_readings_are_not_replaced_by_a_profile(lattreg, readings):
    shutil.copy(readings, "first.csv")
    assert "is not a profile" in lattreg("profile", "-o", "first.csv", readings, code=1).stderr
    assert Path("first.csv").read_bytes() == readings.read_bytes()


@pytest.mark.parametrize(
    "arguments, code, words",
    [
        (["-o", "missing/out.icc"], 1, "no folder missing"),
        (["-o", "-"], 1, "standard output"),
        (["-o", "same.html", "--report", "same.html"], 1, "same.html"),
        (["absent.csv"], 1, "absent.csv"),
        (["--source-gamut", "absent.icc"], 1, "absent.icc"),
        (["--config", "absent.yaml"], 1, "absent.yaml"),
        (["--grid", 66], 2, "--grid"),
    ],
)
def test_bad_arguments_write_nothing(lattreg, readings, arguments, code, words):
    assert words in lattreg("profile", readings, *arguments, code=code).stderr
    assert list(Path().iterdir()) == []


def test_the_papers_settings(lattreg, readings):
    lattreg("profile", readings, "--config", CONFIGS / "paper.yaml")
    profile = read_profile(Path("measurements.icc"))
    assert embedded_settings(profile) == ProfileSettings(method="paper", grid=17)
    wanted = SimulatedPrinter().lab(np.random.default_rng(0).random((500, 3)))
    assert np.linalg.norm(SimulatedPrinter().lab(from_lab(wanted, profile, "absolute")) - wanted, axis=1).mean() < 0.8
    assert from_lab(np.array([[100.0, 0, 0], [0, 0, 0]]), profile) == pytest.approx(np.outer([1, 0], [1] * 3), abs=1e-4)
    assert to_lab(np.ones((1, 3)), profile) == pytest.approx(np.array([[100, 0, 0]]), abs=0.01)


def test_flags_win_over_the_settings_file(lattreg, readings):
    Path("lattreg.yaml").write_text("Grid: 11\nicc_version: 4\nintent: perceptual\n")
    lattreg("profile", readings, *QUICK)
    assert embedded_settings(read_profile(Path("measurements.icc"))) == ProfileSettings(grid=9, icc_version=4)


@pytest.mark.parametrize(
    "text, words",
    [
        ("method: paper\ngird: 17\n", "line 2: unknown setting 'gird'; did you mean 'grid'?"),
        ("grid: 1000\n", "line 1: grid: 1000 is not in the range"),
        ("grid: 17\ngrid: 33\n", "line 2: grid is also set on line 1"),
        ("profile:\n  grid: 17\n", "not nested"),
        ("grid = 17\n", "key: value"),
        ("grid: [17\n", "not valid YAML"),
        ("grid: " + "[" * 5000, "not valid YAML"),
    ],
    ids=range(7),
)
def test_a_bad_settings_file_is_explained(lattreg, readings, text, words):
    Path("lattreg.yaml").write_text(text)
    assert words in lattreg("profile", readings, code=1).stderr


@pytest.mark.parametrize("spelled", ["drift, uneven", "[drift, uneven]", "\n  - drift\n  - Uneven"])
def test_several_kinds_are_accepted_in_the_settings_file(lattreg, readings, spelled):
    Path("lattreg.yaml").write_text(f"media: Matte, 300 g\naccept: {spelled}\n")
    lattreg("profile", readings, *QUICK)
    settings = embedded_settings(read_profile(Path("measurements.icc")))
    assert (settings.accept, settings.media) == (("drift", "uneven"), "Matte, 300 g")


def test_the_default_settings_file_lists_every_key_at_its_default(lattreg):
    root = click.Context(main, **main.context_settings)
    assert set(yaml.safe_load((CONFIGS / "default.yaml").read_text())) == set(KEYS)
    for name, arguments in {"profile": ["x"], "apply": ["x"], "evaluate": [], "export": [], "chart": []}.items():
        command = main.get_command(root, name)
        arguments = [*arguments, "-o", "x"] if name != "evaluate" else arguments
        plain = command.make_context(name, [*arguments], root).params
        assert command.make_context(name, [*arguments, "--config", str(CONFIGS / "default.yaml")], root).params == plain


def test_where_the_profile_is_looked_for(lattreg, samples, sample_profile, monkeypatch):
    def used(*arguments):
        return Path(json.loads(lattreg("apply", "image.tif", "--json", *arguments).stdout)["profile"]).stem

    shutil.copy(samples / "image.tif", "image.tif")
    assert "no RGB printer profile" in lattreg("apply", "image.tif", code=1).stderr
    shutil.copy(sample_profile, "only.ICM")
    assert used() == "only"
    for name in ("configured", "exported", "flagged"):
        shutil.copy(sample_profile, f"{name}.icc")
    assert "configured.icc, exported.icc, flagged.icc, only.ICM" in lattreg("apply", "image.tif", code=1).stderr
    Path("settings").mkdir()
    Path("settings/a.yaml").write_text("profile: ../configured.icc")
    assert used("--config", "settings/a.yaml") == "configured"
    monkeypatch.setenv("LATTREG_PROFILE", "exported.icc")
    assert used("--config", "settings/a.yaml") == "exported"
    assert used("-p", "flagged.icc") == "flagged"


def test_stored_settings_of_format_1_are_read(sample_profile):
    def read(text):
        return embedded_settings(replace(read_profile(sample_profile), tags={SETTINGS_TAG: encode_text(text)}))

    stored = """{"format": 1, "method": "paper", "grid": 25, "icc_version": 4, "copyright": "\\u00a9", "bias": "none",
        "penalty": "thin-plate", "select": "sic", "source_gamut": null}"""
    assert read(stored) == ProfileSettings("paper", 25, 4, "©", bias="none", penalty="thin-plate", select="sic")
    with pytest.raises(InputError, match="later lattreg"):
        read('{"format": 2}')
    with pytest.raises(InputError, match="damaged"):
        read("[")


def test_help_loads_no_numerical_library():
    script = (
        "import sys; from lattreg_cli.cli.main import main; main(['-h'], standalone_mode=False); print(*sys.modules)"
    )
    assert not {"numpy", "scipy", "yaml"} & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )
