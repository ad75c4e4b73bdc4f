"""The one rule for what an output may replace."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from lattreg_cli import InputError
from lattreg_cli.outputs import Mark, Output


def read_mark(path):
    words = path.read_text().split()
    return Mark(*words[1:]) if words[0] == "lattreg" else None


def output(name="out", kind="print", source="a", **options):
    Path(source).parent.mkdir(exist_ok=True)
    Path(source).touch()
    return Output(Path(name), kind, read_mark, [Path(source)], **options)


def write(target):
    target.write(" ".join(["lattreg", target.kind, target.mark.origin]).encode())


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "later, refusal",
    [
        ({}, None),
        ({"is_default": True}, None),
        ({"source": "other/a"}, None),
        ({"source": "other/a", "is_default": True}, "another source"),
        ({"kind": "report"}, "not a report that lattreg made"),
    ],
)
def test_what_replaces_an_earlier_output(later, refusal):
    write(output())
    earlier = Path("out").read_text()
    if refusal:
        with pytest.raises(InputError, match=refusal):
            write(output(**later))
        assert Path("out").read_text() == earlier
    write(output(**later, force=bool(refusal)))
    assert read_mark(Path("out")) == output(**later).mark


def test_only_an_empty_file_of_anyone_else_is_replaced():
    Path("empty").touch()
    Path("notes").write_text("mine")
    write(output("empty"))
    with pytest.raises(InputError, match="--force"):
        write(output("notes"))
    assert Path("notes").read_text() == "mine" and read_mark(Path("empty"))


@pytest.mark.skipif(os.name == "nt", reason="needs permission bits")
@pytest.mark.parametrize("mode, words", [(0o444, "read-only"), (0o200, "cannot be read")])
def test_a_protected_file_needs_force(mode, words):
    write(output())
    Path("out").chmod(mode)
    with pytest.raises(InputError, match=words):
        write(output())
    write(output(source="b", force=True))
    assert read_mark(Path("out")) == output(source="b").mark


@pytest.mark.parametrize("name", ["a", "./a", "link"])
def test_not_even_force_replaces_an_input(name):
    Path("a").write_text("readings")
    Path("link").hardlink_to("a")
    with pytest.raises(InputError, match="also an input"):
        write(output(name, force=True))
    assert Path("a").read_text() == "readings"


@pytest.mark.skipif(os.name == "nt", reason="needs permission bits")
def test_a_private_output_is_never_more_readable_than_its_source():
    target = output(private=True)
    Path("a").chmod(0o600)
    with target.writing() as scratch:
        assert stat.S_IMODE(scratch.stat().st_mode) == 0o600
    assert stat.S_IMODE(Path("out").stat().st_mode) == 0o600


def test_an_interrupted_write_leaves_the_old_file():
    write(output())
    earlier = Path("out").read_text()
    with pytest.raises(KeyboardInterrupt), output().writing() as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert Path("out").read_text() == earlier and sorted(Path().iterdir()) == [Path("a"), Path("out")]


def test_every_backup_is_kept_and_the_newest_has_the_plain_name():
    for text in ("first", "second", "second", "third"):
        Path("out").write_text(text)
        assert output().back_up() == Path("out.bak")
    kept = {path.name: path.read_text() for path in Path().glob("*.bak")}
    assert kept == {"out.bak": "third", "out.1.bak": "first", "out.2.bak": "second"}


def test_a_backup_leaves_an_input_of_its_name_alone():
    Path("out").write_text("old")
    Path("out.bak").write_text("readings")
    assert output(source="out.bak").back_up().read_text() == "old"
    assert Path("out.bak").read_text() == "readings"


def test_the_lists_of_a_different_chart_are_kept(lattreg):
    lattreg("chart", "-n", 64)
    first = {suffix: Path(f"chart.{suffix}").read_bytes() for suffix in ("csv", "txt", "ti1")}
    lattreg("chart", "-n", 64)
    assert not list(Path().glob("*.bak"))
    assert "chart.csv.bak" in lattreg("chart", "-n", 70).stderr
    assert {suffix: Path(f"chart.{suffix}.bak").read_bytes() for suffix in first} == first


def test_the_layout_of_an_earlier_strip_chart_is_kept(lattreg, program):
    program("printtarg")
    for _ in range(2):
        lattreg("chart", "-n", 64, "--instrument", "i1pro")
    assert not list(Path().glob("*.bak"))
    layout = Path("chart.ti2").read_bytes()
    lattreg("chart", "-n", 64)
    assert Path("chart.ti2.bak").read_bytes() == layout and not Path("chart.ti2").exists()


def test_a_profile_of_other_readings_is_kept(lattreg, samples, sample_profile):
    shutil.copy(sample_profile, "glossy.icc")
    lattreg("profile", samples / "measurements.csv", "--grid", 9, "-o", "glossy.icc")
    assert not Path("glossy.icc.bak").exists()  # the same readings lose nothing

    earlier = Path("glossy.icc").read_bytes()
    Path("matte.csv").write_text("".join((samples / "measurements.csv").read_text().splitlines(keepends=True)[:-1]))
    result = lattreg("profile", "matte.csv", "--grid", 9, "-o", "glossy.icc", "--json")
    assert "kept as glossy.icc.bak" in result.stderr and json.loads(result.stdout)["backup"] == "glossy.icc.bak"
    assert Path("glossy.icc.bak").read_bytes() == earlier != Path("glossy.icc").read_bytes()
