"""Batches, names, refusals and proofs."""

import io
import json
import struct
import subprocess
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import HealthCheck, given, settings, strategies as st
from PIL import Image

from lattreg_cli.colour import delta_e76
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import parse_profile
from lattreg_cli.imaging import batch
from lattreg_cli.imaging.convert import ApplySettings
from lattreg_cli.imaging.image_files import open_image
from lattreg_cli.imaging.planning import Destination, plan
from lattreg_cli.transform import cms
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.pixels import GAMUT_TOLERANCE, out_of_gamut
from lattreg_cli.transform.spaces import built_in
from tests.image_tools import ADOBE, GRAY, SRGB, noise, png_with, save, set_tag, toy_lab, toy_printer, unit


@pytest.fixture(autouse=True)
def printer(lattreg):
    Path("printer.icc").write_bytes(toy_printer())


def files():
    return sorted(path.as_posix() for path in Path().rglob("*") if path.is_file() and path.suffix != ".icc")


def encoded(kind, **options):
    data = io.BytesIO()
    Image.fromarray(noise("uint8")).save(data, kind, **options)
    return data.getvalue()


def test_a_second_run_refreshes_outputs_and_converts_nothing_twice(lattreg):
    lattreg("apply", save("a.tif", noise()))
    lattreg("apply", "a.tif", "--proof")
    before = tifffile.imread("a.print.tif")
    save("a.tif", noise()[::-1])
    result = lattreg("apply", *files(), "--json")
    assert [file["status"] for file in json.loads(result.stdout)["files"]] == ["skipped", "skipped", "converted"]
    assert "Skipped a.print.tif" in result.stderr
    assert files() == ["a.print.tif", "a.proof.tif", "a.tif"]
    assert np.array_equal(tifffile.imread("a.print.tif"), before[::-1])
    lattreg("apply", "a.print.tif", "--source", "sRGB")
    assert "a.print.print.tif" in files()


def test_no_two_inputs_share_an_output(lattreg):
    for name in ["x/a.tif", "y/a.tif", "x/b.tif", "x/B.png", "x/c.tif"]:
        Path(name).parent.mkdir(exist_ok=True)
        Image.fromarray(noise("uint8")).save(name)
    Path("x/d.psd").touch()
    result = lattreg("apply", "x", "y", "x/c.tif", "-o", "out")
    names = {path.name.removesuffix(".print.tif") for path in Path("out").iterdir()}
    assert names == {"x-a", "y-a", "b.tif", "B.png", "c"}
    assert "d.psd" in result.stderr
    lattreg("apply", "x/a.tif", "y/a.tif", "-o", "one.tif", code=2)


def test_namesakes_keep_their_own_outputs_over_separate_runs(lattreg):
    Image.new("RGB", (3, 3), "white").save("a.png")
    Image.new("RGB", (5, 5), "white").save("a.tif")
    for names in (["a.png"], ["a.tif"], ["a.png"], ["a.tif", "a.png"]):
        lattreg("apply", *names)
    assert {name: len(tifffile.imread(name)) for name in files() if "print" in name} == {
        "a.print.tif": 3,
        "a.tif.print.tif": 5,
    }


def test_another_folders_namesake_never_replaces_an_earlier_runs_output(lattreg):
    sizes = {"job/smith": 3, "job/jones": 4, "job/old/jones": 5}
    for folder, size in sizes.items():
        Path(folder).mkdir(parents=True)
        save(f"{folder}/a.tif", noise(shape=(size, 9)))
        result = lattreg("apply", folder, "-o", "job/out")
        assert ("namesake" in result.stderr) == (size > 3)
    before = {path.name: len(tifffile.imread(path)) for path in Path("job/out").iterdir()}
    assert (before["a.print.tif"], before["jones-a.print.tif"], len(before)) == (3, 4, 3)
    assert b"smith" not in Path("job/out/a.print.tif").read_bytes()

    Path("job").rename("moved")
    save("moved/jones/a.tif", noise(shape=(7, 9)))
    lattreg("apply", "moved/old/jones", "moved/jones", "moved/smith", "-o", "moved/out")
    after = {path.name: len(tifffile.imread(path)) for path in Path("moved/out").iterdir()}
    assert after == before | {"jones-a.print.tif": 7}


def test_of_two_runs_at_once_the_later_leaves_the_earlier_ones_output():
    how = ApplySettings(parse_profile(toy_printer()))
    for size, folder in enumerate(["x", "y"], 3):
        Path(folder).mkdir()
        save(f"{folder}/a.tif", noise(shape=(size, 9)))
    plans = [plan([Path(folder)], how, Destination(Path())) for folder in "xy"]
    assert [job.status for jobs in plans for job in batch.run(jobs, how)] == ["converted", "failed"]
    assert len(tifffile.imread("a.print.tif")) == 3


def test_an_output_named_with_o_is_refreshed_too(lattreg):
    lattreg("apply", save("a.tif", noise()), "-o", "a.print.tif")
    lattreg("apply", "a.tif")
    assert files() == ["a.print.tif", "a.tif"]


def test_nobodys_picture_is_overwritten(lattreg):
    save("a.tif", noise())
    original = Path(save("a.print.tif", noise(), ADOBE)).read_bytes()
    for arguments in (["a.tif"], ["a.tif", "a.print.tif"], ["a.print.tif", "-o", "a.print.tif"]):
        lattreg("apply", *arguments, code=1)
        assert Path("a.print.tif").read_bytes() == original


def cut(path, size):
    Path(path).write_bytes(Path(path).read_bytes()[:size])


def absurd_tiff(path, side, **options):
    save(path, noise(), **options)
    for name in ("ImageWidth", "ImageLength", "RowsPerStrip"):
        set_tag(path, name, side)


def second_page_lost(path):
    save(path, np.stack([noise(), noise()]))
    with tifffile.TiffFile(path) as tiff:
        offset = tiff.pages[1].offset
    cut(path, offset)


def garbled(path):
    data = bytearray(Path(save(path, noise(), compression="zlib")).read_bytes())
    data[-3000:-2000] = bytes(1000)
    Path(path).write_bytes(data)


def with_sub_picture(path):
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(noise(), subifds=1)
        tiff.write(noise())


def absurd_png(path):
    data = encoded("PNG")
    both = png_with(data, b"IHDR" + struct.pack(">II", 30000, 30000) + data[24:29])
    Path(path).write_bytes(both[:8] + both[33:])


def with_second_frame(kind):
    return lambda path: Path(path).write_bytes(encoded(kind, save_all=True, append_images=[Image.new("RGB", (53, 37))]))


JPEG = encoded("JPEG", quality=95)
REFUSALS = {
    "No such file": lambda path: None,
    "is empty": lambda path: Path(path).touch(),
    "not a TIFF": lambda path: Path(path).write_text("text"),
    "cut short": lambda path: cut(save(path, noise()), -100),
    "directory is cut short": second_page_lost,
    "is damaged": garbled,
    "the limits are": lambda path: absurd_tiff(path, 2**31),
    "more than the file holds": lambda path: absurd_tiff(path, 90_000, compression="zlib"),
    "30000 × 30000": absurd_png,
    "it is cut short": lambda path: Path(path).write_bytes(encoded("PNG")[:-500]),
    "pixels are missing": lambda path: Path(path).write_bytes(JPEG[:-500]),
    "coded pixels are": lambda path: Path(path).write_bytes(JPEG[:-500] + JPEG[-2:]),
    "animated": with_second_frame("PNG"),
    "several pictures": with_second_frame("MPO"),
    "SubIFDs": with_sub_picture,
    "stack of pictures": lambda path: save(path, np.stack([noise()] * 2), truncate=True),
    "CMYK and has no": lambda path: save(path, noise(channels=4), None, "separated"),
    "is for GRAY": lambda path: save(path, noise(), GRAY),
    "profile is damaged": lambda path: save(path, noise(), SRGB[:200]),
    "not numbers": lambda path: save(path, noise("float32") * np.nan),
    "far above 1.0": lambda path: save(path, noise("float32") * 255),
    "compression that is not": lambda path: set_tag(save(path, noise("uint8")), "Compression", 33004),
    "not supported": lambda path: save(path, noise("int16")),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_file_is_named_and_the_rest_converted(lattreg, cause):
    REFUSALS[cause]("bad.tif")
    result = lattreg("apply", "bad.tif", save("good.tif", noise()), code=1)
    (error,) = [line for line in result.stderr.splitlines() if line.startswith("Error: bad.tif: ")]
    assert cause in error
    assert set(files()) - {"bad.tif"} == {"good.print.tif", "good.tif"}


def test_a_format_that_would_lose_something_is_refused(lattreg):
    save("a.tif", noise("uint8", 4), extrasamples=["unspecified"])
    assert "extra channels" in lattreg("apply", "a.tif", "-o", "b.jpg", code=1).stderr
    assert ".tif, .png or .jpg" in lattreg("apply", "a.tif", "-o", "b.webp", code=1).stderr
    assert files() == ["a.tif"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.sampled_from(["TIFF", "PNG", "JPEG"]), st.dictionaries(st.integers(0, 200), st.integers(0, 255), max_size=3))
def test_a_damaged_header_gives_pixels_or_one_message(kind, damage):
    data = bytearray(encoded(kind))
    for position, value in damage.items():
        data[position] = value
    Path("a").write_bytes(data)
    try:
        with open_image(Path("a")) as pages:
            assert pages[0].read().size
    except InputError as error:
        assert error.file == Path("a")


def test_an_interrupted_batch_leaves_nothing_half_written():
    def interrupt(pixels):
        raise KeyboardInterrupt

    how = ApplySettings(parse_profile(toy_printer()))
    with pytest.raises(KeyboardInterrupt):
        list(batch.run(plan([Path(save("a.tif", noise()))], how, Destination()), how, interrupt))
    assert files() == ["a.tif"]


def test_proof_shows_the_print(lattreg):
    lattreg("apply", save("a.tif", noise(), ADOBE))
    lattreg("apply", "a.tif", "--proof", "-o", "proof.png")
    with Image.open("proof.png") as image:
        srgb = parse_profile(image.info["icc_profile"])
    shown = cms.to_lab(unit(imagecodecs.png_decode(Path("proof.png").read_bytes())), srgb)
    assert srgb.description.startswith("sRGB")
    assert np.median(np.linalg.norm(shown - toy_lab(unit(tifffile.imread("a.print.tif"))), axis=-1)) < 0.2


@pytest.mark.parametrize(("option", "marked"), [("--bpc", [3]), ("--no-bpc", [0, 3])])
def test_gamut_warning(lattreg, option, marked):
    save("a.tif", np.uint8([[[0, 0, 0], [255, 255, 255], [150, 130, 110], [0, 255, 0]]]), ADOBE)
    (file,) = json.loads(lattreg("apply", "a.tif", "--gamut-warning", option, "--json").stdout)["files"]
    assert file["out_of_gamut"] == len(marked) / 4
    assert np.flatnonzero((tifffile.imread("a.proof.tif")[0] == [255, 0, 255]).all(axis=-1)).tolist() == marked
    assert files() == ["a.proof.tif", "a.tif"]


def test_no_printable_colour_is_marked_though_the_inverse_table_is_rough():
    printer = parse_profile(toy_printer())
    printable = toy_lab(noise("float64"))
    assert delta_e76(cms.to_lab(cms.from_lab(printable, printer), printer), printable).max() > 2 * GAMUT_TOLERANCE
    assert not out_of_gamut(Conversion(built_in("Lab"), printer, bpc=False))(printable).any()


def test_slow_libraries_stay_unloaded():
    command = [sys.executable, "-X", "importtime", "-m", "lattreg_cli", "apply", save("a.tif", noise())]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "numpy" in modules
    assert modules.isdisjoint({"scipy", "colour", "PIL"})
