"""Every kind of pixel and storage comes out as LittleCMS would convert it."""

import subprocess
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from lattreg_cli.icc.container import parse_profile, read_profile
from lattreg_cli.icc.lut import decode_lut16
from lattreg_cli.imaging import page
from lattreg_cli.imaging.formats import tiff_segments
from lattreg_cli.transform import cms
from lattreg_cli.transform.spaces import built_in, with_tags
from tests.image_tools import (
    ADOBE,
    GRAY,
    LINEAR,
    PROPHOTO,
    SRGB,
    assert_converted,
    noise,
    png_with,
    printed_difference,
    printed_error,
    save,
    toy_press,
    toy_printer,
    unit,
)


@pytest.fixture
def apply(lattreg):
    Path("printer.icc").write_bytes(toy_printer())

    def run(path, *options):
        lattreg("apply", path, *options)
        return tifffile.imread(f"{Path(path).stem}.print.tif")

    return run


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a small picture take the paths of a huge one."""
    for module in (page, tiff_segments):
        monkeypatch.setattr(module, "BLOCK_PIXELS", 300)
    monkeypatch.setattr(tiff_segments, "_CHUNK_BYTES", 1000)


@pytest.mark.parametrize("source", [SRGB, ADOBE, PROPHOTO, LINEAR], ids=["sRGB", "Adobe", "ProPhoto", "linear"])
@pytest.mark.parametrize("maker", ["ours", "i1Profiler"])
def test_accuracy_against_unoptimised_tificc(apply, request, program, source, maker):
    if maker == "ours":
        printer = request.getfixturevalue("sample_profile")
    else:
        printer = request.getfixturevalue("real_data") / "profiles/v2_lut16_i1profiler_pro1000_o957.icm"
    pixels = noise(shape=(150, 200))
    result = apply(save("a.tif", pixels, source), "-p", printer)
    subprocess.run([program("tificc"), "-c0", "-t1", "-b", "-w16", f"-o{printer}", "a.tif", "b.tif"], check=True)
    errors = printed_difference(unit(result), unit(tifffile.imread("b.tif")), read_profile(printer))
    assert errors.mean() <= 0.05
    assert np.percentile(errors, 99) <= 0.5


def test_a_tinted_black_leaves_grays_neutral_on_either_side():
    printer = parse_profile(toy_printer())
    forward = decode_lut16(printer.tags["A2B1"], "")
    forward.nodes[0, 0, 0] += [0, 0.01, -0.02]
    tinted = with_tags(printer, {"A2B1": forward.encode()})
    grays = np.linspace([0.2] * 3, [1] * 3, 9)
    convert, srgb = partial(cms.convert, grays, bpc=True), built_in("sRGB")
    assert convert(srgb, tinted) == pytest.approx(convert(srgb, printer), abs=2e-4)
    assert convert(tinted, srgb) == pytest.approx(convert(printer, srgb), abs=2e-4)


@pytest.mark.parametrize("version", [2, 4])
@pytest.mark.parametrize("intent", ["perceptual", "relative", "saturation", "absolute"])
def test_intents_and_white(apply, intent, version):
    Path("printer.icc").write_bytes(toy_printer(version))
    pixels, bpc = noise(), version == 4
    pixels[0, 0] = 65535
    result = apply(save("a.tif", pixels), "--intent", intent, "--bpc" if bpc else "--no-bpc")
    assert_converted(result, unit(pixels), printer=toy_printer(version), intent=intent, bpc=bpc)
    assert intent == "absolute" or (result[0, 0] == 65535).all()


STORAGES = [
    {},
    {"rowsperstrip": 7, "byteorder": ">"},
    {"bigtiff": True, "byteorder": ">", "compression": "lzw", "predictor": True, "rowsperstrip": 3},
    {"compression": "lzw", "rowsperstrip": 90},
    {"compression": "zlib", "predictor": True, "rowsperstrip": 100, "byteorder": ">"},
    {"compression": "packbits", "rowsperstrip": 95},
    {"compression": "zstd", "rowsperstrip": 95},
    {"tile": (16, 16)},
    {"tile": (32, 48), "compression": "zlib", "predictor": True, "planarconfig": "separate"},
    {"planarconfig": "separate", "rowsperstrip": 11},
    {"planarconfig": "separate", "compression": "zlib", "rowsperstrip": 99},
]


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_storage_is_kept_and_changes_no_pixel(lattreg, apply, small_blocks, dtype):
    pixels = noise(dtype, 4, (101, 67))
    pixels[40:60] = pixels[40, 0]
    for number, storage in enumerate(STORAGES):
        stored = np.moveaxis(pixels, -1, 0) if "planarconfig" in storage else pixels
        save(f"{number}.tif", stored, extrasamples=["unassalpha"], **storage)
    lattreg("apply", ".")
    first = tifffile.imread("0.print.tif")
    assert_converted(first[..., :3], unit(pixels[..., :3]))
    assert (first[..., 3] == pixels[..., 3]).all()
    for number in range(len(STORAGES)):
        with tifffile.TiffFile(f"{number}.tif") as old, tifffile.TiffFile(f"{number}.print.tif") as new:
            assert np.array_equal(new.asarray(), first), STORAGES[number]
            assert (new.byteorder, new.is_bigtiff) == (old.byteorder, old.is_bigtiff)
            for name in ("compression", "predictor", "tile", "dtype", "extrasamples"):
                assert getattr(new.pages[0], name) == getattr(old.pages[0], name)
            assert new.pages[0].iccprofile == toy_printer()


@pytest.mark.parametrize("compression", ["tiff_lzw", "tiff_adobe_deflate", "packbits"])
def test_one_huge_strip_from_libtiff(apply, small_blocks, compression):
    pixels = noise("uint8", 3, (200, 150)) // 64 * 64
    Image.fromarray(pixels).save("a.tif", compression=compression, strip_size=10**6)
    result = apply("a.tif")
    assert np.array_equal(result, apply(save("b.tif", pixels)))
    with Image.open("a.print.tif") as reread:
        assert np.array_equal(reread, result)


def test_uncompressed_strips_may_lie_in_any_order(apply):
    pixels = noise("uint8", shape=(40, 9))
    save("a.tif", np.roll(pixels, 10, axis=0), rowsperstrip=10)
    with tifffile.TiffFile("a.tif", mode="r+b") as tiff:
        offsets = tiff.pages[0].tags["StripOffsets"]
        offsets.overwrite(offsets.value[1:] + offsets.value[:1])
    assert_converted(apply("a.tif", "--depth", "16"), unit(pixels))


@pytest.mark.parametrize("options", [{}, {"tile": (16, 32)}, {"compressionargs": {"outcolorspace": "rgb"}}])
def test_jpeg_in_tiff_becomes_lossless(apply, options):
    save("a.tif", noise("uint8"), compression="jpeg", **options)
    assert_converted(apply("a.tif"), unit(tifffile.imread("a.tif")))
    with tifffile.TiffFile("a.print.tif") as tiff:
        assert (tiff.pages[0].compression.name, tiff.pages[0].photometric.name) == ("ADOBE_DEFLATE", "RGB")


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_gray_cmyk_and_their_whites(apply, dtype):
    white = 1 if dtype == "float32" else np.iinfo(dtype).max
    gray, inks = noise(dtype, 1), noise(dtype, 4)
    gray[0, 0], inks[0, 0] = white, 0
    for result, values, source in [
        (apply(save("a.tif", gray[..., 0], GRAY, "minisblack")), unit(gray), GRAY),
        (apply(save("b.tif", white - gray[..., 0], None, "miniswhite")), unit(gray).repeat(3, -1), SRGB),
        (apply(save("c.tif", inks, toy_press(), "separated")), 100 * unit(inks), toy_press()),
    ]:
        assert_converted(result, values, source)
        assert (result[0, 0] == white).all()


@pytest.mark.parametrize(
    ("photometric", "dtype", "codes"),
    [
        ("cielab", "uint8", [[255, 0, 0], [153, 256 - 20, 30]]),
        ("cielab", "uint16", [[65535, 0, 0], [39321, 65536 - 20 * 256, 30 * 256]]),
        ("cielab", "int16", [[-1, 0, 0], [39321 - 65536, -20 * 256, 30 * 256]]),
        ("cielab", "float32", [[100, 0, 0], [60, -20, 30]]),
        ("icclab", "uint8", [[255, 128, 128], [153, 108, 158]]),
        ("icclab", "uint16", [[65280, 32768, 32768], [39168, 108 * 256, 158 * 256]]),
    ],
)
def test_lab_encodings(apply, photometric, dtype, codes):
    result = apply(save("a.tif", np.array([codes], dtype), None, photometric, planarconfig="contig"), "--depth", "16")
    assert (result[0, 0] == 65535).all()
    assert_converted(result[0, 1:], np.array([[60.0, -20, 30]]), built_in("Lab").data)


@pytest.mark.parametrize("intent", ["relative", "absolute"])
def test_remembered_cmyk_colours_are_those_of_16_bits(apply, small_blocks, intent):
    inks, options = noise("uint8", 4) // 64 * 85, ("--depth", "16", "--intent", intent)
    shallow = apply(save("a.tif", inks, toy_press(), "separated", rowsperstrip=2), *options)
    assert np.array_equal(
        shallow, apply(save("b.tif", inks.astype("uint16") * 257, toy_press(), "separated"), *options)
    )
    assert_converted(shallow, 100 * unit(inks), toy_press(), intent=intent)


def test_jpeg_compressed_lab_is_not_taken_for_ycbcr(apply):
    Image.frombytes("LAB", (16, 16), bytes([153, 20, 30]) * 256).save("a.tif", compression="jpeg", quality=100)
    assert_converted(apply("a.tif", "--depth", "16")[0, :1], np.array([[60.0, 20, 30]]), built_in("Lab").data)


@pytest.mark.parametrize("name", ["a.tif", "a.png"])
def test_palette_and_bilevel(apply, name):
    palette = Image.fromarray(noise("uint8")).quantize(16)
    for image in (palette, palette.convert("1")):
        image.save(name)
        assert_converted(apply(name), unit(np.asarray(image.convert("RGB"))))


def test_premultiplied_alpha_and_an_extra_channel(apply):
    pixels = noise("uint16", 5)
    pixels[0, 0, :4], pixels[0, 1, 3] = 65535, 0
    alpha = unit(pixels[..., 3:4])
    stored = np.dstack([np.rint(pixels[..., :3] * alpha).astype("uint16"), pixels[..., 3:]])
    result = apply(save("a.tif", stored, extrasamples=["assocalpha", "unspecified"]))
    seen = alpha[..., 0] > 0.1
    assert_converted(unit(result[seen][:, :3]) / alpha[seen], unit(pixels[seen][:, :3]))
    assert (result[..., 3:] == pixels[..., 3:]).all()
    assert (result[..., :3] <= result[..., 3:4]).all()
    assert (result[0, 0, :3] == 65535).all()


def test_depth_scales_alpha_too(apply):
    pixels = noise("uint8", 4)
    deep = apply(save("a.tif", pixels, extrasamples=["unassalpha"]), "--depth", "16")
    assert_converted(deep[..., :3], unit(pixels[..., :3]))
    assert (deep[..., 3] == pixels[..., 3].astype(int) * 257).all()
    shallow = apply(save("b.tif", pixels.astype("uint16") * 257, extrasamples=["unassalpha"]), "--depth", "8")
    assert np.abs(shallow - deep / 257).max() < 0.51


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats_beyond_the_unit_range_are_colours(apply, dtype):
    pixels = (noise("float32") * 1.4 - 0.2).astype(dtype)
    pixels[0, 0] = 7
    result = apply(save("a.tif", pixels, LINEAR))
    assert result.dtype == dtype
    assert_converted(result, unit(pixels), LINEAR)
    assert (result[0, 0] == 1).all()


def test_each_page_goes_by_its_own_profile(lattreg, apply):
    pages = [(noise(), ADOBE), (noise("uint8", shape=(9, 11)), SRGB)]
    for pixels, profile in pages:
        save("a.tif", pixels, profile, append=True, metadata=None)
    lattreg("apply", "a.tif")
    for index, (pixels, profile) in enumerate(pages):
        assert_converted(tifffile.imread("a.print.tif", key=index), unit(pixels), profile)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_16_bit_png(lattreg, apply, channels):
    pixels, colours = noise("uint16", channels), 1 if channels < 3 else 3
    Path("a.png").write_bytes(imagecodecs.png_encode(pixels.squeeze()))
    result = apply("a.png")
    assert_converted(result[..., :3], unit(pixels[..., :colours]).repeat(3 // colours, -1))
    assert np.array_equal(result[..., 3:], pixels[..., colours:])
    lattreg("apply", "a.png", "-o", "b.png")
    assert np.array_equal(imagecodecs.png_decode(Path("b.png").read_bytes()), result)


@pytest.mark.parametrize(("mode", "key"), [("P", 0), ("L", 0), ("RGB", (0, 0, 0))])
def test_png_colour_key_becomes_alpha(apply, mode, key):
    Image.fromarray(np.uint8([[0, 200]])).convert(mode).save("a.png", transparency=key)
    assert apply("a.png")[0, :, 3].tolist() == [0, 255]


def test_png_gamma_is_obeyed(apply):
    pixels = noise()
    Path("a.png").write_bytes(png_with(imagecodecs.png_encode(pixels), b"gAMA" + (100_000).to_bytes(4)))
    assert_converted(apply("a.png"), unit(pixels), LINEAR)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg(apply, mode):
    profile = {"L": GRAY, "RGB": ADOBE, "CMYK": toy_press()}[mode]
    Image.fromarray(noise("uint8")).convert(mode).save("a.jpg", icc_profile=profile, progressive=mode == "RGB")
    with Image.open("a.jpg") as image:
        values = unit(np.atleast_3d(image)) * (100 if mode == "CMYK" else 1)
    assert_converted(apply("a.jpg"), values, profile)


def test_source_overrides_the_embedded_profile(apply):
    Path("linear.icm").write_bytes(LINEAR)
    assert_converted(apply(save("a.tif", noise()), "--source", "linear.icm"), unit(noise()), LINEAR)
    assert_converted(apply("a.tif", "--source", "adobe-rgb"), unit(noise()), ADOBE)


def test_a_conversion_too_rough_for_any_lattice_is_done_exactly(apply, monkeypatch):
    monkeypatch.setenv("LATTREG_CACHE", "")
    monkeypatch.setattr("lattreg_cli.transform.link.GRIDS", (3, 5))
    assert printed_error(apply(save("a.tif", noise())), unit(noise())).max() < 0.01
