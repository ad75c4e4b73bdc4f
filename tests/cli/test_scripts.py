"""The commands as a script meets them: redirected output in a Windows code page, exit codes and signals."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import click
import numpy as np
import pytest

import lattreg_cli
from lattreg_cli.cli.main import main
from lattreg_cli.cli.output import show_result
from tests.image_tools import noise, save

ENVIRONMENT = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(Path(__file__).resolve().parents[2])}
COMMANDS = main.list_commands(click.Context(main))
RUNS = {
    "apply": "Łódź.tif Żółć.tif -p Łódź.icc",
    "chart": "--patches 64 -o Kraków-Łódź",
    "compare": "Łódź.icc Łódź.csv",
    "evaluate": "Łódź.csv -p Łódź.icc",
    "export": "-p Łódź.icc --grid 5",
    "inspect": "Łódź.icc --image Łódź.tif",
    "lookup": "Barwy.csv -p Łódź.icc",
    "profile": "Łódź.icc --grid 9 -o Łódź-2.icc",
    "restore": "Łódź.tif",
}


@pytest.fixture
def files(lattreg, samples, sample_profile):
    shutil.copy(sample_profile, "Łódź.icc")
    shutil.copy(samples / "verification.csv", "Łódź.csv")
    Path("Barwy.csv").write_text("name,hex\nŻółć 黄,#ffd700\n", "utf-8")
    for name in ("Łódź.tif", "Żółć.tif"):
        save(name, noise("uint8", shape=(96, 96)))


def in_cp1252(*arguments, code=0):
    run = subprocess.run([sys.executable, "-m", "lattreg_cli", *arguments], env=ENVIRONMENT, capture_output=True)
    out, err = run.stdout.decode("cp1252"), run.stderr.decode("cp1252")
    assert run.returncode == code and "Traceback" not in err, err
    return out


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_every_help_page(command):
    assert "Usage:" in in_cp1252(*command, "--help")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command(files, command):
    in_cp1252(command, *RUNS[command].split())
    assert "Łódź" in str(json.loads(in_cp1252(command, *RUNS[command].split(), "--json")))


def test_a_failed_gate_exits_3_and_says_why(files):
    assert "dE76" in in_cp1252("evaluate", *RUNS["evaluate"].split(), "--max-mean", "0.01", code=3)


def test_a_failed_check_exits_3(lattreg, monkeypatch):
    def fail(*_, **__):
        raise lattreg_cli.CheckFailed(["too rough", "too dark"], None)

    monkeypatch.setattr(lattreg_cli, "export", fail)
    assert lattreg("export", code=3).stderr == "Failed: too rough\nFailed: too dark\n"


def test_json_has_no_nan(capsys):
    show_result(True, {"errors": np.array([1.5, np.nan]), "limit": (float("inf"), Path("a"))}, "")
    assert json.loads(capsys.readouterr().out) == {"errors": [1.5, None], "limit": [None, "a"]}


# Stops itself at the worst moment: when the scratch file is whole, and about to take the output's name.
SELF_STOPPING = """
import os, pathlib, signal, sys, time
from lattreg_cli.cli.main import main

def stop(*_):
    os.kill(os.getpid(), int(sys.argv[1]))
    time.sleep(5)

signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
pathlib.Path.replace = stop
main(sys.argv[2:])
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP", "SIGTERM"])
def test_a_signal_leaves_no_file_behind(files, name):
    before, number = set(Path().iterdir()), int(getattr(signal, name))
    command = [sys.executable, "-c", SELF_STOPPING, str(number), "export", *RUNS["export"].split()]
    run = subprocess.run(command, env=ENVIRONMENT, capture_output=True)
    assert run.returncode == 128 + number and b"Traceback" not in run.stderr
    assert set(Path().iterdir()) == before
