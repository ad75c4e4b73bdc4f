"""A lab order: a working space, a print size, no transparency, and nothing that locates the photographer."""

import json
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps, PngImagePlugin
from threadpoolctl import threadpool_info, threadpool_limits

import lattreg_cli
from lattreg_cli.imaging import resampling
from lattreg_cli.imaging.page import blocks_of, unstreamed_page
from lattreg_cli.imaging.print_size import PrintSize
from tests.image_tools import ADOBE, SRGB, noise, printed_error, save, toy_press, toy_printer, unit


@pytest.fixture(autouse=True)
def printer(lattreg):
    Path("printer.icc").write_bytes(toy_printer())


def report(result):
    (file,) = json.loads(result.stdout)["files"]
    return file


def sized(pixels, size, space="RGB "):
    page = unstreamed_page(pixels.shape, pixels.dtype, space, lambda: blocks_of(lambda: pixels, pixels.shape))
    return size.apply(page).read()


@pytest.mark.parametrize(
    ("name", "profile", "exif_space"), [("sRGB", SRGB, 1), ("AdobeRGB", ADOBE, 0xFFFF)], ids=["s", "Adobe"]
)
def test_a_working_space_in_place_of_a_printer(lattreg, name, profile, exif_space):
    exif = Image.Exif()
    exif[34665] = {40961: 1}
    Image.fromarray(noise("uint8")).save("a.png", icc_profile=ADOBE, exif=exif)
    lattreg("apply", "a.png", "-p", name, "--depth", "16")
    assert printed_error(tifffile.imread("a.print.tif"), unit(noise("uint8")), ADOBE, profile).mean() < 0.05
    with tifffile.TiffFile("a.print.tif") as tiff:
        assert tiff.pages[0].iccprofile == profile
        assert tiff.pages[0].tags["ExifTag"].value["ColorSpace"] == exif_space
    assert "already converted" in lattreg("apply", "a.print.tif", "-p", name).stderr


def test_srgb_for_a_lab_that_wants_srgb_keeps_its_numbers():
    assert np.array_equal(lattreg_cli.convert_image(noise("uint8"), "sRGB"), noise("uint8"))


@pytest.mark.parametrize(
    ("shape", "options", "size", "ppi"),
    [
        ((400, 600), ["8x10in", "--dpi", "40"], [400, 267], 60),
        ((600, 400), ["10x8in", "--dpi", "40"], [267, 400], 60),
        ((400, 600), ["8x10in", "--dpi", "40", "--fill"], [400, 320], 50),
        ((400, 600), ["5.08x7.62cm"], [900, 600], 200),
        ((90, 90), ["4x6", "--dpi", "50", "--fill"], [200, 300], 15),
    ],
)
def test_the_size_of_a_print(lattreg, shape, options, size, ppi):
    result = lattreg("apply", save("a.tif", noise("uint8", shape=shape)), "-p", "sRGB", "--json", "--size", *options)
    assert (report(result)["output_size"], report(result)["ppi"]) == (size, ppi)
    assert ("pixels an inch" in result.stderr) == (ppi < 150)
    with Image.open("a.print.tif") as image:
        assert list(image.size) == size
        assert image.info["dpi"][0] == (int(options[2]) if "--dpi" in options else 300)


@pytest.mark.parametrize("fill", [False, True])
@pytest.mark.parametrize("dpi", [25, 70, 190])
@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_bands_join_into_pillows_lanczos_of_the_whole(monkeypatch, dtype, dpi, fill):
    monkeypatch.setattr(resampling, "_PIECE_SAMPLES", 5000)
    monkeypatch.setattr("lattreg_cli.imaging.page.BLOCK_PIXELS", 2000)
    pixels = noise(dtype, shape=(450, 240))
    result = sized(pixels, PrintSize(50.8, 76.2, dpi, fill))
    size, box = result.shape[1::-1], (0, 45, 240, 405) if fill else None
    planes = (Image.fromarray(pixels[..., channel].astype("float32")) for channel in range(3))
    expected = np.dstack([plane.resize(size, Image.Resampling.LANCZOS, box) for plane in planes])
    assert np.abs(result - expected.clip(0, np.iinfo(dtype).max)).max() <= (0.51 if dtype == "uint8" else 2)


@pytest.mark.parametrize(("space", "channels"), [("GRAY", 1), ("GRAY", 2), ("RGB ", 3), ("RGB ", 4), ("CMYK", 4)])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_a_flat_colour_stays_flat(space, channels, dtype):
    colour = noise(dtype, channels)[0, 0]
    result = sized(np.tile(colour, (50, 70, 1)), PrintSize(50, 60, 50), space)
    assert result.dtype == dtype
    assert np.abs(result - colour.astype(float)).max() < 1e-5


def test_resampling_holds_blas_to_one_thread_only_while_it_runs(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]}

    seen, real = set(), resampling.as_samples
    monkeypatch.setattr(resampling, "as_samples", lambda *arguments: seen.update(threads()) or real(*arguments))
    with threadpool_limits(2):
        before = threads()
        sized(noise(), PrintSize(50, 75, 72))
        assert seen <= {1}
        assert threads() == before


def test_hidden_colours_do_not_bleed():
    pixels = np.zeros((60, 90, 4), np.uint8)
    pixels[:, :45], pixels[:, 45:] = (200, 30, 30, 255), (0, 255, 0, 0)
    result = sized(pixels, PrintSize(50, 75, 36))
    assert (result[result[..., 3] > 2][:, :3] == (200, 30, 30)).all()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_sized_print_is_upright_and_its_exif_agrees(lattreg, orientation):
    exif = Image.Exif()
    exif.update({274: orientation, 34665: {40962: 108, 40963: 72, 37396: (5, 5)}})
    Image.fromarray(noise("uint8", shape=(72, 108))).save("a.png", exif=exif)
    lattreg("apply", "a.png", "-p", "sRGB", "--size", "2x3in", "--dpi", "36", "-o", "b.png")
    with Image.open("a.png") as old, Image.open("b.png") as new:
        assert np.array_equal(new, ImageOps.exif_transpose(old))
        found = new.getexif().get_ifd(34665)
        assert (found[40962], found[40963]) == new.size
        assert 274 not in new.getexif()
        assert 37396 not in found


@pytest.mark.parametrize("options", [["--fill"], ["--dpi", "360"], ["--size", "8x10"], ["--suffix", "a/b"]])
def test_choices_that_cannot_be_met(lattreg, options):
    lattreg("apply", save("a.tif", noise()), *options, code=2)


def test_the_settings_file_holds_a_labs_wishes(lattreg):
    Path("lab").mkdir()
    Path("lab/wishes.yaml").write_text('profile: sRGB\ndpi: 40\nfill: true\nsuffix: ""\nformat: jpg')
    arguments = "apply", save("a.tif", noise()), "--config", "lab/wishes.yaml", "--json"
    assert report(lattreg(*arguments))["output_size"] == [53, 37]
    assert report(lattreg(*arguments, "--size", "4x6"))["output_size"] == [240, 160]
    assert Path("a.jpg").exists()


def test_a_suffix_is_set_or_dropped_and_spares_the_input(lattreg):
    before = Path(save("a.tif", noise())).read_bytes()
    assert report(lattreg("apply", "a.tif", "--suffix", "_lab", "--json"))["output"] == "a_lab.tif"
    assert Path(report(lattreg("apply", "a.tif", "--suffix", "", "-o", "out", "--json"))["output"]) == Path("out/a.tif")
    assert "also an input" in lattreg("apply", "a.tif", "--suffix", "", "--force", code=1).stderr
    assert Path("a.tif").read_bytes() == before


@pytest.mark.parametrize("intent", ["relative", "absolute"])
@pytest.mark.parametrize("kind", ["unassalpha", "assocalpha", "CMYK"])
def test_transparent_areas_become_bare_paper_in_a_jpeg(lattreg, kind, intent):
    alpha = np.repeat([0, 0.4, 1], 8)[None, :, None].repeat(8, axis=0)
    colour, white = (np.array([0.1, 0.7, 0.5, 0.2]), 0) if kind == "CMYK" else (np.array([0.8, 0.4, 0.2]), 1)
    stored = np.dstack([colour * (alpha if kind == "assocalpha" else np.ones_like(alpha)), alpha])
    source, photometric, scale = (toy_press(), "separated", 100) if kind == "CMYK" else (SRGB, "rgb", 1)
    extra = ["assocalpha" if kind == "assocalpha" else "unassalpha"]
    save("a.tif", np.uint16(np.rint(65535 * stored)), source, photometric, extrasamples=extra)
    assert "bare paper" in lattreg("apply", "a.tif", "--format", "jpg", "--quality", "100", "--intent", intent).stderr
    with Image.open("a.print.jpg") as image:
        result = np.asarray(image)
    assert (result[:, :8] == 255).all()
    seen = scale * (colour * alpha + white * (1 - alpha))
    assert printed_error(result[:, 8:], seen[:, 8:], source, intent=intent).max() < 1.2


SECRETS = {
    "GPS:GPSLatitude": "51.987654",
    "ExifIFD:SerialNumber": "SECRET1",
    "ExifIFD:LensSerialNumber": "SECRET2",
    "IFD0:CameraSerialNumber": "SECRET3",
    "XMP-aux:SerialNumber": "SECRET4",
    "XMP-exifEX:LensSerialNumber": "SECRET5",
    "XMP-microsoft:CameraSerialNumber": "SECRET6",
    "XMP-exif:GPSLongitude": "12.5",
    "XMP-drone-dji:GPSLongtitude": "12.5",
    "XMP-iptcExt:LocationCreatedGPSLatitude": "51.5",
}


def test_a_print_leaves_out_positions_and_serial_numbers(lattreg, program):
    text, exif = PngImagePlugin.PngInfo(), Image.Exif()
    text.add_text("exif:GPSLatitude", "SECRET7")
    exif[34665] = {37500: b"SECRET8 in a maker note"}
    Image.fromarray(noise("uint8")).save("a.png", pnginfo=text, exif=exif)
    edits = [f"-{key}={value}" for key, value in (SECRETS | {"Artist": "Ann", "XMP-dc:Title": "Heron"}).items()]
    subprocess.run([program("exiftool"), "-q", "-q", "-m", "-n", *edits, "a.png"], check=True)
    outputs = [f"{name}.{suffix}" for name in ("kept", "print") for suffix in ("tif", "png", "jpg")]
    for output in outputs:
        lattreg("apply", "a.png", "-o", output, *(["--keep-location"] if "kept" in output else []))
    listing = subprocess.run([program("exiftool"), "-j", "-n", "-G1", *outputs], capture_output=True, check=True)
    for output, found in zip(outputs, json.loads(listing.stdout), strict=True):
        data = Path(output).read_bytes()
        assert b"Ann" in data
        assert found["XMP-dc:Title"] == "Heron"
        if "kept" in output:
            assert SECRETS.keys() <= found.keys()
            assert data.count(b"SECRET") == 8
        else:
            assert b"SECRET" not in data
            assert not [key for key in found if "gps" in key.lower()]


def test_exiftool_finds_no_fault_that_the_source_lacks(lattreg, program):
    """A camera's JPEG, whose maker note holds an offset into the Exif, and a TIFF."""
    note = struct.pack(">HHHII", 1, 6, 2, 16, 0xDEADBEEF) + bytes(4) + b"Canon EOS 5D\0\0\0\0"
    exif = Image.Exif()
    exif.update({271: "Canon", 274: 6, 282: 300.0, 283: 300.0, 296: 2, 531: 1})
    exif[34665] = {36864: b"0232", 37121: b"\1\2\3\0", 37500: note, 40960: b"0100", 40961: 1, 40962: 53, 40963: 37}
    block = exif.tobytes()
    block = block.replace(b"\xde\xad\xbe\xef", (block.index(b"Canon EOS") - 6).to_bytes(4))
    for tag in (37121, 37500):  # Pillow types these as bytes
        block = block.replace(struct.pack(">HH", tag, 1), struct.pack(">HH", tag, 7))
    Image.fromarray(noise("uint8")).save("a.jpg", exif=block)
    save("b.tif", noise("uint8"), compression="lzw")
    subprocess.run(
        [program("exiftool"), "-q", "-FNumber=2", "-ColorSpace=sRGB", "-FlashpixVersion=0100", "b.tif"], check=True
    )
    subprocess.run([program("exiftool"), "-q", "-ComponentsConfiguration=", "b.tif"], check=True)
    names = ["a.jpg", "b.tif"]
    for number, options in enumerate([[], ["--keep-location"], ["--size", "4x6", "--dpi", "36"]]):
        for source, suffix in [("a.jpg", "jpg"), ("a.jpg", "png"), ("b.tif", "jpg"), ("b.tif", "tif")]:
            names.append(f"{source}{number}.{suffix}")
            lattreg("apply", source, "-o", names[-1], "-p", "sRGB", *options)
    command = [program("exiftool"), "-j", "-a", "-validate", "-warning", "-CanonImageType", *names]
    found = {each["SourceFile"]: each for each in json.loads(subprocess.run(command, capture_output=True).stdout)}
    assert {name: each.get("Warning") for name, each in found.items() if each["Validate"] != "OK"} == {}
    assert found["a.jpg1.jpg"]["CanonImageType"] == "Canon EOS 5D"
