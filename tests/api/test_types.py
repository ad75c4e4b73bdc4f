"""A type checker that is given the installed wheel catches mistakes in calls to the API."""

import inspect
import os
import subprocess
import sys
import typing
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

import lattreg_cli

ROOT = Path(__file__).resolve().parents[2]
FUNCTIONS = [name for name in lattreg_cli.__all__ if name.islower()]
MISTAKES = {
    "lattreg_cli.make_profile(42)": "arg-type",
    'lattreg_cli.make_profile("chart.csv", grdi=17)': "call-arg",
    'lattreg_cli.make_profile("chart.csv", icc_version="banana")': "arg-type",
    "lattreg_cli.make_profil": "attr-defined",
    'lattreg_cli.convert_image("photo.tif").outptu': "attr-defined",
}
SOUND = [
    "import lattreg_cli",
    'made = lattreg_cli.make_profile("chart.csv", grid=17, icc_version=4)',
    'print(made.forward.mean, lattreg_cli.convert_image("photo.tif", made, intent="perceptual").output)',
    *(f"lattreg_cli.{name}" for name in lattreg_cli.__all__),
]


def test_mypy_rejects_mistakes_and_accepts_sound_calls(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site-packages")
    (tmp_path / "script.py").write_text("\n".join([*SOUND, *MISTAKES]))

    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site-packages")}
    command = [sys.executable, "-m", "mypy", "--strict", "script.py"]
    said = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout

    errors = {int(line.split(":")[1]): line for line in said.splitlines() if ": error:" in line}
    expected = dict(enumerate(MISTAKES.values(), len(SOUND) + 1))
    assert errors.keys() == expected.keys(), said
    for line, code in expected.items():
        assert errors[line].endswith(f"[{code}]")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_names_its_options_and_has_an_exported_result(name):
    signature = inspect.signature(getattr(lattreg_cli, name))
    for parameter in signature.parameters.values():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert parameter.annotation not in (parameter.empty, typing.Any, object)

    results = typing.get_args(signature.return_annotation) or [signature.return_annotation]
    own = [result for result in results if getattr(result, "__module__", "").startswith("lattreg_cli")]
    assert own and all(getattr(lattreg_cli, result.__name__) is result for result in own)
