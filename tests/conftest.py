import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from lattreg_cli.cli.main import main

ROOT = Path(__file__).resolve().parent.parent

os.environ["LATTREG_CACHE"] = ""  # the user's own cache is left alone
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the tests run side by side, one to a core
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each child process would compile the package anew

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def run_lattreg(*arguments, code=0):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert code is None or result.exit_code == code, result.output
    return result


@pytest.fixture
def lattreg(tmp_path, monkeypatch):
    """Runs the CLI in an empty folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LATTREG_PROFILE", raising=False)
    return run_lattreg


@pytest.fixture(scope="session")
def samples():
    return ROOT / "sample_data"


@pytest.fixture(scope="session")
def sample_profile(samples, tmp_path_factory):
    """The default profile of the simulated sample printer."""
    path = tmp_path_factory.mktemp("profile") / "sample.icc"
    run_lattreg("profile", samples / "measurements.csv", "-o", path)
    return path


@pytest.fixture(scope="session")
def real_data():
    """Other people's measurements and profiles, which are not part of the project."""
    folder = Path(os.environ.get("LATTREG_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("LATTREG_TEST_DATA names no folder of real measurements")
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds another maker's program, or skips the test."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")
