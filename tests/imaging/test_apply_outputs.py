"""What an output may replace, what it says of itself, and the options that a lab uses."""

import io
import json
import os
import stat
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, JpegImagePlugin

from lattreg_cli.icc.container import parse_profile, read_profile
from lattreg_cli.icc.lut import IDENTITY_CURVES, Lut16, encode_lab
from lattreg_cli.icc.tags import encode_xyz
from lattreg_cli.imaging.earlier_outputs import image_output, read_mark
from lattreg_cli.imaging.image_files import open_image, write_image, write_unchanged
from lattreg_cli.outputs import Mark, origin_of
from lattreg_cli.transform import cms
from lattreg_cli.transform.embedded import embedded_profile
from lattreg_cli.transform.spaces import with_tags
from tests.image_tools import SRGB, assert_converted, lattice, noise, save, toy_lab, toy_press, toy_printer, unit

OTHER_PRINTER = with_tags(parse_profile(toy_printer()), {"wtpt": encode_xyz([0.8, 0.82, 0.7])}).data


@pytest.fixture(autouse=True)
def printer(lattreg):
    Path("printer.icc").write_bytes(toy_printer())


def statuses(result):
    return {Path(file["input"]).as_posix(): file["status"] for file in json.loads(result.stdout)["files"]}


def smooth(height, width):
    y, x = np.mgrid[:height, :width]
    return np.uint8(128 + 90 * np.sin(np.dstack([x / 40, y / 31, (x + y) / 53])))


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    "make",
    [
        lambda path: save(path, noise()),
        lambda path: save(path, noise(), toy_printer()),
        lambda path: save(path, noise("uint32")),
        lambda path: Path(path).write_text("notes"),
    ],
    ids=["picture", "someone's print", "32-bit", "unreadable"],
)
def test_only_force_replaces_someone_elses_file(lattreg, make, named):
    make("a.print.tif")
    before, arguments = Path("a.print.tif").read_bytes(), [save("a.tif", noise()), *["-o", "a.print.tif"] * named]
    assert "--force" in lattreg("apply", *arguments, code=1).stderr
    assert Path("a.print.tif").read_bytes() == before
    lattreg("apply", *arguments, "--force")
    assert read_mark(Path("a.print.tif")).kind == "print"


@pytest.mark.parametrize("output", ["b.tif", "b.png", "b.jpg"])
def test_an_output_replaces_its_own_kind_and_never_an_input(lattreg, output):
    Path(output).touch()
    for _ in range(2):
        lattreg("apply", save("a.tif", noise()), "-o", output, "--no-embed")
    assert read_mark(Path(output)) == Mark("print", origin_of([Path("a.tif")], Path()))
    assert "is not a proof" in lattreg("apply", "a.tif", "-o", output, "--proof", code=1).stderr
    assert "also an input" in lattreg("apply", output, "--source", "sRGB", "-o", output, "--force", code=1).stderr
    Path(output).chmod(0o444)
    assert "read-only" in lattreg("apply", "a.tif", "-o", output, code=1).stderr


def test_standard_output_is_refused_and_makes_no_folder(lattreg):
    assert "standard output" in lattreg("apply", save("a.tif", noise()), "-o", "-", code=2).stderr
    assert not Path("-").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_print_is_no_more_readable_than_its_source(lattreg):
    Path(save("a.tif", noise())).chmod(0o600)
    lattreg("apply", "a.tif")
    assert stat.S_IMODE(Path("a.print.tif").stat().st_mode) == 0o600


def test_a_print_of_version_0_1_is_refreshed_and_its_mark_moves_to_xmp(lattreg):
    origin = origin_of([Path(save("a.tif", noise()))], Path())
    save("a.print.tif", noise(), OTHER_PRINTER, extratags=[(50827, 1, 16, origin.encode(), True)])
    assert statuses(lattreg("apply", ".", "--json")) == {"a.print.tif": "skipped", "a.tif": "converted"}
    with tifffile.TiffFile("a.print.tif") as tiff:
        assert 50827 not in tiff.pages[0].tags
        assert origin.encode() in tiff.pages[0].tags["XMP"].value


def test_the_mark_survives_exiftools_rewriting(lattreg, program):
    lattreg("apply", save("a.tif", noise()), "--format", "jpg")
    before = read_mark(Path("a.print.jpg"))
    subprocess.run([program("exiftool"), "-q", "-XMP:Title=Heron", "a.print.jpg"], check=True)
    assert read_mark(Path("a.print.jpg")) == before is not None


def test_only_another_printers_rgb_is_converted(lattreg):
    save("other.tif", noise(), OTHER_PRINTER)
    save("same.tif", noise(), toy_printer())
    assert statuses(lattreg("apply", ".", "--json")) == {"other.tif": "converted", "same.tif": "skipped"}
    assert_converted(tifffile.imread("other.print.tif"), unit(noise()), OTHER_PRINTER)


@pytest.mark.parametrize("options", [[], ["--source", "sRGB"], ["--force"]])
def test_a_chart_page_is_refused(lattreg, options):
    save("chart.tif", noise(), None, software="lattreg chart")
    assert "colour management off" in lattreg("apply", "chart.tif", *options, code=1).stderr
    assert not Path("chart.print.tif").exists()


@pytest.mark.parametrize("suffix", ["tif", "png", "jpg"])
def test_an_untagged_print_is_never_converted_twice(lattreg, suffix):
    lattreg("apply", save("a.tif", noise("uint8")), "--no-embed", "--format", suffix)
    with Image.open(f"a.print.{suffix}") as image:
        assert not image.info.get("icc_profile")
    assert "already converted" in lattreg("apply", f"a.print.{suffix}").stderr
    lattreg("apply", ".", "--source", "sRGB", "--format", suffix)
    assert not list(Path().glob("*.print.print.*"))


def test_recursive_keeps_the_shape_and_stays_out_of_its_own_output(lattreg):
    for folder in ("in/x/y", "in/z", "in/.hidden"):
        Path(folder).mkdir(parents=True)
        save(f"{folder}/a.tif", noise())
    Path("in/x/loop").symlink_to("..")
    for _ in range(2):
        lattreg("apply", "in", "--recursive", "-o", "in/out")
    assert {path.as_posix() for path in Path("in/out").rglob("*.*")} == {
        "in/out/x/y/a.print.tif",
        "in/out/z/a.print.tif",
    }
    assert "--recursive" in lattreg("apply", "in", code=1).stderr


def test_update_skips_only_what_would_come_out_the_same(lattreg):
    def status(*options, profile="printer.icc"):
        return statuses(lattreg("apply", "a.tif", "--update", "--json", "-p", profile, *options))["a.tif"]

    Path("other.icc").write_bytes(OTHER_PRINTER)
    save("a.tif", noise())
    assert [status(), status()] == ["converted", "skipped"]
    for name in ("a.tif", "printer.icc"):
        os.utime(name, (2**32, 2**32))
        assert status() == "skipped"
    for when in (0, 0, 2**32):  # other pixels of the same length, in a file of any age
        save("a.tif", np.roll(tifffile.imread("a.tif"), 1))
        os.utime("a.tif", (when, when))
        assert [status(), status()] == ["converted", "skipped"]
    assert [status("--size", "4x6", "--dpi", "36"), status("--keep-location"), status()] == ["converted"] * 3
    assert [status(), status("--no-bpc"), status("--no-bpc", profile="other.icc")] == ["skipped", *["converted"] * 2]


@pytest.mark.parametrize(("quality", "sampling"), [(98, 0), (80, 2)])
@pytest.mark.parametrize("storage", [{"rowsperstrip": 7, "compression": "zlib"}, {"tile": (48, 64)}])
def test_strips_joined_in_one_file_equal_a_whole_picture(lattreg, monkeypatch, quality, sampling, storage):
    monkeypatch.setattr("lattreg_cli.imaging.page.BLOCK_PIXELS", 3000)
    save("a.tif", smooth(205, 131), **storage)
    for suffix in ("tif", "png", "jpg"):
        lattreg("apply", "a.tif", "--format", suffix, "--quality", quality)
    expected = tifffile.imread("a.print.tif")
    whole = io.BytesIO()
    Image.fromarray(expected).save(whole, "JPEG", quality=quality, subsampling=sampling)
    with Image.open("a.print.jpg") as jpeg, Image.open("a.print.png") as png:
        assert JpegImagePlugin.get_sampling(jpeg) == sampling
        assert np.array_equal(jpeg, Image.open(whole))
        assert np.array_equal(png, expected)


@pytest.mark.parametrize(
    ("mode", "profile"), [("L", None), ("RGB", SRGB), ("CMYK", toy_press())], ids=["L", "RGB", "CMYK"]
)
def test_a_jpeg_is_copied_exactly_or_encoded_closely(mode, profile):
    Image.fromarray(smooth(40, 50)).convert(mode).save("a.jpg", icc_profile=profile)
    with open_image(Path("a.jpg")) as pages:
        for write, name in ((write_unchanged, "copy.jpg"), (write_image, "new.jpg")):
            write(image_output(Path(name), "restored image", Path("a.jpg"), is_default=False, force=False), pages)
    with Image.open("a.jpg") as old, Image.open("copy.jpg") as copy, Image.open("new.jpg") as new:
        assert np.array_equal(copy, old)
        assert np.abs(np.asarray(new, int) - np.asarray(old)).max() <= 5
        assert copy.info.get("icc_profile") == new.info.get("icc_profile") == profile
    assert read_mark(Path("copy.jpg")) == read_mark(Path("new.jpg")) is not None


@pytest.mark.parametrize("suffix", ["tif", "png", "jpg"])
def test_the_embedded_profile_is_small_and_shows_the_same_colours(lattreg, sample_profile, suffix):
    lattreg("apply", save("a.tif", noise("uint8")), "-p", sample_profile, "--format", suffix)
    with Image.open(f"a.print.{suffix}") as image:
        embedded, whole = parse_profile(image.info["icc_profile"]), read_profile(sample_profile)
    assert len(embedded.data) < 500_000
    assert set(embedded.tags) == {"desc", "cprt", "wtpt", "gamt", *(a + n for a in ("A2B", "B2A") for n in "012")}
    for intent in cms.INTENTS:
        assert np.array_equal(cms.to_lab(lattice(5), embedded, intent), cms.to_lab(lattice(5), whole, intent))
    assert "already converted" in lattreg("apply", f"a.print.{suffix}", "-p", sample_profile).stderr


def test_a_forward_table_too_large_for_pillow_is_resampled():
    fine = Lut16(IDENTITY_CURVES, encode_lab(toy_lab(lattice(65))), IDENTITY_CURVES).encode()
    printer = with_tags(parse_profile(toy_printer()), dict.fromkeys(["A2B0", "A2B1", "A2B2"], fine))
    embedded = parse_profile(embedded_profile(replace(printer, name="fine")))
    assert len(embedded.data) < 300_000
    assert np.abs(cms.to_lab(noise("float64"), embedded) - toy_lab(noise("float64"))).mean() < 0.05


@pytest.mark.parametrize("intent", ["relative", "perceptual"])
def test_paper_colour_shows_the_tint(lattreg, intent):
    save("a.tif", np.full((2, 2, 3), 65535, "uint16"))
    lattreg("apply", "a.tif", "--proof", "--paper-colour", "--intent", intent)
    paper = cms.to_lab(np.ones((1, 3)), parse_profile(toy_printer()), "absolute")[0]
    assert paper[0] < 96
    assert cms.to_lab(unit(tifffile.imread("a.proof.tif")), parse_profile(SRGB))[0, 0] == pytest.approx(paper, abs=0.1)
