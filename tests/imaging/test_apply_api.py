"""`convert_image` and `convert_images`, and the quick paths behind them."""

import inspect
import typing
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

import lattreg_cli
from lattreg_cli.icc.container import parse_profile
from lattreg_cli.transform import colour_table, disk_cache, link, pixels
from lattreg_cli.transform.cmyk import cmyk_steps
from lattreg_cli.transform.conversion import Conversion
from tests.image_tools import ADOBE, assert_converted, noise, save, toy_press, toy_printer, unit

PRINTER = parse_profile(toy_printer())


@pytest.fixture(autouse=True)
def folder(lattreg):
    Path("printer.icc").write_bytes(toy_printer())


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("LATTREG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_path_and_an_array_give_the_same_pixels():
    job = lattreg_cli.convert_image(save("a.tif", noise(), ADOBE), "printer.icc", output="print.tif")
    assert (job.status, job.output) == ("converted", Path("print.tif"))
    assert np.array_equal(lattreg_cli.convert_image(noise(), PRINTER, source="AdobeRGB"), tifffile.imread("print.tif"))


@pytest.mark.parametrize("dtype", ["uint8", ">u2", "float32", "float64"])
def test_arrays_of_every_shape(dtype):
    given = noise(np.dtype(dtype).name, 4).astype(dtype)
    for part, colours in ((given[::-1, ::2], 3), (given[..., 2::-1], 3), (given[0, :, :3], 3), (given[..., :1], 1)):
        result = lattreg_cli.convert_image(part, PRINTER)
        assert result.dtype.name == given.dtype.name
        assert_converted(result[..., :3], unit(part[..., :colours]).repeat(3 // colours, -1))
        assert np.array_equal(result[..., 3:], part[..., 3:])


def test_an_array_is_written_under_the_overwrite_rule():
    for _ in range(2):
        result = lattreg_cli.convert_image(noise("uint8"), PRINTER, output="print.png")
    assert np.array_equal(Image.open("print.png"), result)
    with pytest.raises(lattreg_cli.InputError, match="not a print"):
        lattreg_cli.convert_image(noise(), PRINTER, output=save("a.tif", noise()))


@pytest.mark.parametrize(
    ("image", "options", "cause"),
    [
        ("missing.tif", {}, "No such file"),
        (".", {}, "convert_images"),
        ([1, 2], {}, "a path or a numpy array"),
        (np.zeros((4, 4, 3), int), {}, "int64"),
        (np.zeros((4, 4, 7)), {}, "shape"),
        (np.zeros(3), {"intent": "vivid"}, "intent"),
        (np.zeros((0, 3)), {}, "shape"),
        (noise(), {"quality": 0}, "quality"),
        (noise("float32") * 255, {}, "far above"),
    ],
)
def test_bad_input_is_an_input_error(image, options, cause):
    with pytest.raises(lattreg_cli.InputError, match=cause):
        lattreg_cli.convert_image(image, PRINTER, **options)


def test_every_signature_takes_the_same_options():
    def options(function, *others):
        parameters = inspect.signature(function).parameters
        return {name: parameters[name] for name in parameters.keys() - {"image", "images", "output", *others}}

    one = options(lattreg_cli.convert_image)
    assert options(lattreg_cli.convert_images, "recursive", "together", "on_file", "on_progress") == one
    for_path, for_array = map(options, typing.get_overloads(lattreg_cli.convert_image))
    assert for_path.keys() == one.keys()
    assert one.keys() - for_array.keys() <= {"format", "update", "suffix", "keep_location"}
    assert all(given.annotation == one[name].annotation for name, given in (*for_path.items(), *for_array.items()))


def test_a_batch_reports_each_file_and_its_progress():
    steps = []
    images = [save("a.tif", noise()), "missing.tif"]
    batch = lattreg_cli.convert_images(images, output="out", format="png", on_progress=lambda *step: steps.append(step))
    assert repr(batch) == "Batch(1 converted, 0 skipped, 1 failed)"
    assert (batch.files[0].output, steps[-1]) == (Path("out/a.print.png"), (37 * 53, 37 * 53))


def test_the_table_of_all_colours_equals_the_link(cache, monkeypatch):
    given = noise("uint8", 4)
    by_link = lattreg_cli.convert_image(given, PRINTER)
    monkeypatch.setattr(pixels, "TABLE_PIXELS", 1)
    for _ in ("filled", "loaded"):
        assert np.array_equal(lattreg_cli.convert_image(given, PRINTER), by_link)
        assert np.array_equal(lattreg_cli.convert_image(given[..., :3].copy(), PRINTER), by_link[..., :3])
        monkeypatch.setattr(pixels, "complete_table", None)
    assert max(path.stat().st_size for path in cache.iterdir()) > 2**26


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_colours_that_share_a_slot_keep_their_own_results(dtype):
    def mixed(inks):
        return (inks[:, :3] ^ inks[:, 3:]).astype(dtype)

    black = np.arange(256, dtype="<u4")
    rivals = (black << 24 | black * colour_table._SCATTER & 0xFFFFFF).view(np.uint8).reshape(-1, 4)
    table = colour_table.GrowingTable(mixed, np.dtype(dtype))
    for inks in (rivals, rivals[::-1], rivals):
        assert np.array_equal(table(inks), mixed(inks))


def test_a_jpeg_of_many_blocks_is_converted_whole():
    Image.fromarray(noise("uint8", shape=(1500, 1000))).save("a.jpg")
    lattreg_cli.convert_image("a.jpg", PRINTER)
    whole = lattreg_cli.convert_image(np.asarray(Image.open("a.jpg")), PRINTER)
    assert np.array_equal(tifffile.imread("a.print.tif"), whole)


@pytest.mark.parametrize(("intent", "bpc"), [("relative", True), ("relative", False), ("perceptual", True)])
def test_cmyk_by_steps_is_littlecms(intent, bpc):
    conversion, inks = Conversion(parse_profile(toy_press()), PRINTER, intent, bpc), noise("uint16", 4)
    errors = conversion.printed_difference(cmyk_steps(conversion)(inks), conversion.exact(100 * unit(inks)))
    assert errors.max() < 0.05


def test_the_cache_changes_no_pixel_whatever_state_it_is_in(cache, monkeypatch):
    def converted(**options):
        return lattreg_cli.convert_image(noise(), PRINTER, **options)

    first = converted()
    with monkeypatch.context() as patch:
        patch.setattr(link, "accurate_link", None)
        assert np.array_equal(converted(), first)
    for damage in (lambda data: b"", lambda data: data[:-9], lambda data: data[:999] + bytes(50_000) + data[50_999:]):
        for path in cache.iterdir():
            path.write_bytes(damage(path.read_bytes()))
        assert np.array_equal(converted(), first)
    assert_converted(converted(bpc=False), unit(noise()), bpc=False)
    monkeypatch.setenv("LATTREG_CACHE", "printer.icc/cannot be a folder")
    assert np.array_equal(converted(), first)


def test_the_cache_is_bounded_and_removes_only_its_own_files(cache, monkeypatch):
    monkeypatch.setattr(disk_cache, "MAX_CACHE_BYTES", 2500)
    cache.mkdir()
    (cache / "mine.tif").write_bytes(bytes(5000))
    for number in range(5):
        disk_cache.remembered(lambda: bytes(1000), bytes([number]))
    assert sorted(path.suffix for path in cache.iterdir()) == [".lattreg", ".lattreg", ".tif"]
