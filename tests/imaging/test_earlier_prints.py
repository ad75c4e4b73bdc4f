"""What happens to the print that a run finds in its place."""

import json
import multiprocessing
import os
import stat
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import lattreg_cli
from lattreg_cli.icc.container import parse_profile
from lattreg_cli.icc.tags import encode_xyz
from lattreg_cli.imaging import naming, xmp
from lattreg_cli.outputs import origin_of
from lattreg_cli.transform import disk_cache
from lattreg_cli.transform.spaces import with_tags
from tests.image_tools import noise, save, toy_printer

OTHER_PRINTER = with_tags(parse_profile(toy_printer()), {"wtpt": encode_xyz([0.8, 0.82, 0.7])}).data
FORMATS = pytest.mark.parametrize("suffix", ["tif", "png", "jpg"])
POSIX = pytest.mark.skipif(os.name == "nt", reason="Windows has neither these permissions nor fork")


@pytest.fixture(autouse=True)
def folder(lattreg):
    Path("printer.icc").write_bytes(toy_printer())
    save("a.tif", noise("uint8"))


def update(lattreg, *options, code=0):
    """The outcome for a.tif, in a run over its folder, which holds its print too."""
    files = json.loads(lattreg("apply", ".", "--update", "--json", *options, code=code).stdout)["files"]
    return next(file for file in files if file["input"] == "a.tif")


@FORMATS
def test_a_print_that_was_cut_short_is_made_again(lattreg, suffix):
    path, options = Path(f"a.print.{suffix}"), ("--format", suffix, "-p", "sRGB")
    assert [update(lattreg, *options)["status"] for _ in range(2)] == ["converted", "skipped"]
    whole = path.read_bytes()
    for length in (len(whole) // 2, len(whole) - 100, len(whole) - 1):
        path.write_bytes(whole[:length])
        assert update(lattreg, *options)["status"] == "converted"
        assert path.read_bytes() == whole


@FORMATS
@pytest.mark.parametrize("edit", ["cropped", "retouched", "captioned"])
def test_an_edited_print_is_kept(lattreg, suffix, edit):
    path, options = Path(f"a.print.{suffix}"), ("--format", suffix, "-p", "sRGB")
    lattreg("apply", "a.tif", *options)
    data = path.read_bytes()
    if edit == "cropped":
        with Image.open(path) as image:
            packet, cropped = image.info["xmp"], image.crop((0, 0, 20, 20))
        text = PngImagePlugin.PngInfo()
        text.add_itxt("XML:com.adobe.xmp", packet)
        cropped.save(path, xmp=packet, tiffinfo={700: packet}, pnginfo=text)
    elif edit == "retouched":
        path.write_bytes(data[:-500] + bytes([data[-500] ^ 1]) + data[-499:])
    else:
        path.write_bytes(data + b"a caption")
    edited = path.read_bytes()
    assert "has been edited" in update(lattreg, *options, code=1)["message"]
    assert "--force" in lattreg("apply", "a.tif", *options, "-o", path, code=1).stderr
    assert path.read_bytes() == edited
    assert update(lattreg, *options, "--force")["status"] == "converted"
    assert path.read_bytes() == data


def save_as_version_0_2(pixels, profile):
    packet = xmp.with_own(b"", {"Recipe": "0" * 32, "Kind": "print", "Origin": origin_of([Path("a.tif")], Path())})
    save("a.print.tif", pixels, profile, extratags=[(700, 1, None, packet, True)])


def test_a_print_of_version_0_2_is_replaced_unless_it_was_cropped(lattreg):
    save_as_version_0_2(noise("uint8")[:20], toy_printer())
    assert "may have been edited" in update(lattreg, code=1)["message"]
    save_as_version_0_2(noise("uint8"), OTHER_PRINTER)
    assert "another profile" in update(lattreg)["notes"][0]
    assert update(lattreg)["status"] == "skipped"


@pytest.mark.parametrize("options", [[], ["--no-embed"]])
def test_replacing_a_print_for_another_profile_is_told(lattreg, options):
    def said(profile, *more):
        return lattreg("apply", "a.tif", "-p", profile, *options, *more).stderr

    assert said("printer.icc") == said("printer.icc", "--no-bpc") == ""
    assert "replaces a.print.tif, which was made for another profile" in said("sRGB")
    assert "another profile" in said("AdobeRGB")


def test_finding_the_prints_in_a_run_takes_linear_time(monkeypatch):
    digests, real = [], naming.digest_of_ways
    monkeypatch.setattr(naming, "digest_of_ways", lambda ways: digests.append(ways) or real(ways))
    images = [Path(f"orders/{number}/a.tif") for number in range(300)]
    origins = naming.Origins(images)
    for image in images:
        assert not origins.holds("a stranger's", image.parent)
        for folder in (image.parent, Path("prints", image.parent.name), Path()):
            assert origins.holds(origin_of([image], folder), folder)
    assert len(digests) < 4 * len(images) * len(images[0].resolve().parts)


@POSIX
@pytest.mark.parametrize(("folder_mode", "print_mode"), [(0o700, 0o600), (0o750, 0o640), (0o755, 0o644)])
def test_a_private_folders_picture_stays_private(lattreg, folder_mode, print_mode):
    Path("private/day").mkdir(parents=True)
    Path("a.tif").rename("private/day/a.tif").chmod(0o644)
    Path("private").chmod(folder_mode)
    mask = os.umask(0o022)
    try:
        for output in ("prints", "private/prints"):
            lattreg("apply", "private/day", "-o", output, "-p", "sRGB")
    finally:
        os.umask(mask)
    assert stat.S_IMODE(Path("prints/a.print.tif").stat().st_mode) == print_mode
    assert stat.S_IMODE(Path("private/prints/a.print.tif").stat().st_mode) == 0o644  # the same folder guards it


@POSIX
def test_the_cache_is_private_and_may_start_at_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LATTREG_CACHE", "~/x")
    disk_cache.remembered(lambda: b"table", b"key")
    (entry,) = Path("home/x").iterdir()
    assert stat.S_IMODE(entry.stat().st_mode) == 0o600
    assert not Path("~").exists()


@POSIX
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_converts_too():
    arguments = noise(), "printer.icc"
    expected = lattreg_cli.convert_image(*arguments)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(lattreg_cli.convert_image, arguments).get(timeout=60), expected)
