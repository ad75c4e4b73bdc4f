"""Repeated options, and wildcards on Windows."""

import json
import shutil
import sys
from pathlib import Path

import click
import pytest

from lattreg_cli.cli import arguments
from lattreg_cli.cli.main import main

CONTEXT = click.Context(main)
COMMANDS = [main.get_command(CONTEXT, name) for name in main.list_commands(CONTEXT)]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_no_repeated_option_is_dropped_in_silence(lattreg, command):
    for option in command.params:
        if not isinstance(option, click.Option) or option.multiple:
            continue
        if option.secondary_opts:
            words = [option.opts[0], option.secondary_opts[0]]
        elif not option.is_flag:
            words = [option.opts[0], "one", f"{option.opts[-1]}=two"]
        else:
            continue
        assert "keep one of them" in lattreg(command.name, *words, code=2).stderr


def test_an_option_may_repeat_its_value(lattreg):
    result = lattreg("chart", "-n", 64, "--patches", 64, "--json", "--json")
    assert json.loads(result.stdout)["patches"] == 64


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(arguments, "SHELL_EXPANDS_NAMES", False)


def test_windows_expands_stars_in_files_and_takes_brackets_as_text(lattreg, windows, sample_profile):
    for name in ("p1.icc", "p[1].icc", "q[1]a.icc", "q1b.icc"):
        shutil.copy(sample_profile, name)
    shown = lattreg("inspect", "p[1].icc", "q[1]*.icc", "--json").stdout
    assert [name for name in sorted(map(str, Path().iterdir())) if f'"{name}"' in shown] == ["p[1].icc", "q[1]a.icc"]


def test_windows_leaves_the_values_of_options_as_typed(lattreg, windows, monkeypatch):
    asked = {}
    monkeypatch.setattr(click.Group, "main", lambda self, **options: asked.update(options))
    monkeypatch.setattr(sys, "argv", ["lattreg"])
    main()
    assert asked == {"windows_expand_args": False}


def test_windows_finds_the_home_folder(windows):
    assert arguments.UserPath().convert("~/a.icc", None, None) == Path.home() / "a.icc"
    assert arguments.UserPath().convert("~lock.csv", None, None) == Path("~lock.csv")
