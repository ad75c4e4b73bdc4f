"""Files as programs really write them, and the formats of phones and the web."""

import io
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image

from lattreg_cli.icc.container import parse_profile
from lattreg_cli.imaging.ifd import Tag, data_of
from lattreg_cli.imaging.image_files import open_image
from lattreg_cli.transform import cms
from lattreg_cli.transform.code_points import code_point_profile
from lattreg_cli.transform.spaces import built_in
from tests.image_tools import (
    ADOBE,
    LINEAR,
    SRGB,
    assert_converted,
    noise,
    png_with,
    printed_error,
    save,
    set_tag,
    toy_press,
    toy_printer,
    unit,
)

P3 = built_in("Display P3").data
PIXELS = noise("uint8")
RDF = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">%s</rdf:RDF></x:xmpmeta>'
XMP = RDF % b'<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="%s"/>'


@pytest.fixture
def apply(lattreg):
    """Converts bytes at 16 bits, and gives the pixels and the messages."""
    Path("printer.icc").write_bytes(toy_printer())

    def run(data, *options, code=0):
        Path("in").write_bytes(data)
        result = lattreg("apply", "in", "--depth", "16", "-o", "out.tif", *options, code=code)
        return None if code else tifffile.imread("out.tif"), result.stderr

    return run


def encoded(kind, image=None, **options):
    data = io.BytesIO()
    (image or Image.fromarray(PIXELS)).save(data, kind, **options)
    return data.getvalue()


def decoded(data):
    return unit(np.asarray(Image.open(io.BytesIO(data))))


def jpeg_with(marker, body):
    return JPEG[:2] + struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body + JPEG[2:]


def iccp(profile):
    return b"iCCPname\0\0" + zlib.compress(profile)


JPEG, PNG = encoded("JPEG"), encoded("PNG")


def test_a_fax_with_runs_of_no_length(apply):
    # The first row is 0 white, 0 black, 4 white, 4 black, then white. The rest copy the edges of the row above.
    bits = "001" + "00110101" + "0000110111" + "001" + "1011" + "011" + "1" + "001" + "1011" + "011" + "1" + "111" * 6
    strip = int(bits.ljust(96, "0"), 2).to_bytes(12)
    tifffile.imwrite("a.tif", iter([strip]), shape=(8, 16), dtype=bool, compression="zlib", photometric="miniswhite")
    set_tag("a.tif", "Compression", 4)
    with Image.open("a.tif") as image:
        expected = np.asarray(image)
    assert (~expected).any(axis=1).all()
    assert np.array_equal(apply(Path("a.tif").read_bytes())[0][..., 0] > 30_000, expected)


@pytest.mark.parametrize("compression", ["group3", "group4", "tiff_ccitt"])
def test_fax_strips(apply, compression):
    data = encoded("TIFF", Image.fromarray(PIXELS).convert("1"), compression=compression, strip_size=70)
    assert np.array_equal(apply(data)[0][..., 0] > 30_000, decoded(data))


@pytest.mark.parametrize("compression", ["zlib", "lzw"])
@pytest.mark.parametrize("rows", [16, 64])
def test_a_last_strip_at_full_height(apply, rows, compression):
    padded = np.pad(PIXELS, [(0, -len(PIXELS) % rows), (0, 0), (0, 0)])
    set_tag(
        save("a.tif", padded, compression=compression, rowsperstrip=rows, metadata=None), "ImageLength", len(PIXELS)
    )
    assert_converted(apply(Path("a.tif").read_bytes())[0], unit(PIXELS))


def test_cmyk_without_adobes_marker_is_not_inverted(apply):
    inks = np.full((16, 16, 4), [200, 90, 0, 30], np.uint8)
    signed = imagecodecs.jpeg8_encode(inks, 100, colorspace="CMYK", outcolorspace="CMYK")
    at = signed.index(b"\xff\xee")
    Path("press.icc").write_bytes(toy_press())
    for data, values in ((signed[:at] + signed[at + 16 :], inks), (signed, 255 - inks)):
        assert_converted(apply(data, "--source", "press.icc")[0], 100 * unit(values), toy_press())


@pytest.mark.parametrize(
    "data",
    [
        JPEG[:-2] + bytes(40) + JPEG[-2:],
        JPEG[:-2] + b"written by a camera " * 30 + JPEG[-2:],
        JPEG[:-2],
        JPEG + b"trailer",
        JPEG[:20] + bytes(9) + JPEG[20:],
        jpeg_with(0xE2, b"MPF\0II*\0\x08\0\0\0\x01\0" + struct.pack("<HHIII", 0xB101, 4, 1, 2, 0)),
        jpeg_with(0xE2, b"MPF\0junk"),
        jpeg_with(0xE0, b"JFIF\0"),
        jpeg_with(0xED, b"Photoshop 3.0\08BIM\x03\xed\0\0\xff\xff\xff\xff"),
    ],
    ids=["zeros", "text", "no end", "trailer", "gap", "one frame of an MPO", "bad MPF", "bad JFIF", "bad resource"],
)
def test_untidy_jpegs_convert_whole(apply, data):
    assert_converted(apply(data)[0], decoded(JPEG))


def test_a_jpeg_whose_decoder_loses_its_way_is_refused(apply):
    scan = JPEG.index(b"\xff\xda") + 14
    assert "out of step" in apply(JPEG[:-2] + JPEG[scan:], code=1)[1]


DAMAGED = {
    "JPEG EXIF": jpeg_with(0xE1, b"Exif\0\0II*\0\xff\xff\0\0"),
    "JPEG XMP": jpeg_with(0xE1, b"http://ns.adobe.com/xap/1.0/\0" + XMP[:90]),
    "PNG text": png_with(PNG, b"zTXtTitle\0\0junk"),
    "PNG raw profile": png_with(PNG, b"tEXtRaw profile type exif\0\nexif\n 2\nnot hex"),
    "PNG resolution": png_with(PNG, b"pHYs\1"),
    "PNG primaries": png_with(PNG, b"cHRM" + bytes(32)),
    "PNG checksum": png_with(PNG, b"tEXtTitle\0Heron").replace(b"Heron", b"Egret"),
    "PNG cut in its last text": PNG[:-12] + b"\0\0\1\0tEXtTit",
}


@pytest.mark.parametrize("case", DAMAGED)
def test_damaged_metadata_is_dropped_and_named(apply, case):
    result, said = apply(DAMAGED[case])
    assert "is damaged and is left out" in said
    assert_converted(result, decoded(JPEG if "JPEG" in case else PNG))


@pytest.mark.parametrize("data", [jpeg_with(0xE2, b"ICC_PROFILE\0\1\2" + SRGB), png_with(PNG, b"iCCPa\0\0junk")])
def test_a_damaged_profile_needs_source(apply, data):
    assert "--source" in apply(data, code=1)[1]
    assert apply(data, "--source", "sRGB")[0].shape == PIXELS.shape


def test_stray_bytes_after_a_raw_profile(apply):
    packet = XMP % b"Heron"
    apply(png_with(PNG, b"tEXtRaw profile type xmp\0\nxmp\n%8d\n%s\n\xe9z" % (len(packet), packet.hex().encode())))
    assert b'Label="Heron"' in Path("out.tif").read_bytes()


def test_a_long_xmp_packet_goes_through_a_jpeg(lattreg, apply):
    label = b"heron" * 30_000
    lattreg("apply", save("a.tif", PIXELS, extratags=[(700, 1, None, XMP % label, True)]), "-o", "b.jpg")
    with open_image(Path("b.jpg")) as (page,):
        assert label in data_of(page.tags, Tag.XMP)
    lattreg("apply", "a.tif", "-o", "b.jpg")


@pytest.mark.parametrize(
    "long",
    [
        b'<rdf:Description xmlns:a="urn:a" a:b="%s"/>',
        b'<rdf:Description xmlns:a="urn:a"><a:b>%s</a:b></rdf:Description>',
    ],
)
def test_short_properties_stay_in_a_jpegs_standard_packet(lattreg, apply, long):
    rights = (
        '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:rights>© Zoë</dc:rights></rdf:Description>'
    )
    packet = RDF % (long % (b"heron" * 30_000) + rights.encode())
    lattreg("apply", save("a.tif", PIXELS, extratags=[(700, 1, None, packet, True)]), "-o", "b.jpg")
    with Image.open("b.jpg") as image:
        assert "<dc:rights>© Zoë<" in image.info["xmp"].decode()
        assert b'lattreg:Kind="print"' in image.info["xmp"]
    with open_image(Path("b.jpg")) as (page,):
        assert data_of(page.tags, Tag.XMP).count(b"heron") == 30_000


LINEAR_GAMMA = b"gAMA" + (100_000).to_bytes(4)


@pytest.mark.parametrize(
    ("chunks", "profile"),
    [
        ([b"cICP\x0c\x0d\0\1", iccp(ADOBE), b"sRGB\0"], P3),
        ([b"cICP\1\x0d\0\1", iccp(ADOBE)], SRGB),
        ([b"cICP\1\x08\0\1"], LINEAR),
        ([b"cICP\2\2\0\1", iccp(ADOBE), b"sRGB\0", LINEAR_GAMMA], ADOBE),
        ([b"sRGB\0", LINEAR_GAMMA], SRGB),
    ],
    ids=["P3", "sRGB", "linear", "unspecified", "sRGB chunk"],
)
def test_png_ranks_its_colour_chunks(apply, chunks, profile):
    assert_converted(apply(png_with(PNG, *chunks))[0], unit(PIXELS), profile)


@pytest.mark.parametrize(("transfer", "cause"), [(16, "PQ"), (18, "HLG"), (9, "video codes")])
def test_hdr_is_refused_unless_a_source_is_given(apply, transfer, cause):
    data = png_with(PNG, b"cICP" + bytes([9, transfer, 0, 1]), iccp(SRGB))
    assert cause in apply(data, code=1)[1]
    assert_converted(apply(data, "--source", "AdobeRGB")[0], unit(PIXELS), ADOBE)


def test_code_points_give_published_values():
    def luminance(codes, rgb):
        lightness = cms.to_lab(np.array([rgb], float), parse_profile(code_point_profile(*codes)))[0, 0]
        return ((lightness + 16) / 116) ** 3

    assert luminance((1, 1), [0.409] * 3) == pytest.approx(0.18, abs=1e-3)  # BT.709 codes 18% gray as 0.409
    assert luminance((9, 14), [0, 1, 0]) == pytest.approx(0.675, abs=1e-3)  # BT.2020's green, adapted to D50
    assert luminance((1, 13, False), [235 / 255] * 3) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("kind", ["WEBP", "AVIF"])
@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_webp_and_avif_keep_profile_orientation_and_metadata(apply, kind, mode):
    exif, image = Image.Exif(), Image.fromarray(noise("uint8", len(mode)))
    exif.update({274: 6, 315: "Ann"})
    data = encoded(kind, image, icc_profile=ADOBE, exif=exif, xmp=XMP % b"Heron", subsampling="4:4:4")
    result, _ = apply(data)
    assert_converted(result[..., :3], decoded(data)[..., :3], ADOBE)
    assert unit(result[..., 3:]) == pytest.approx(decoded(data)[..., 3:])
    with tifffile.TiffFile("out.tif") as tiff:
        tags = tiff.pages[0].tags
        assert (tags[274].value, tags[315].value, b"Heron" in tags[700].value) == (6, "Ann", True)


def test_a_gray_avif_with_alpha(apply):
    pixels = noise("uint8", 2)
    result, _ = apply(imagecodecs.avif_encode(pixels, 100))
    assert_converted(result[..., :3], unit(pixels[..., [0, 0, 0]]))
    assert np.array_equal(result[..., 3] // 257, pixels[..., 1])


def test_a_deep_avif_goes_by_its_code_points(apply):
    levels = noise("uint16") >> 6
    data = imagecodecs.avif_encode(levels, 100, bitspersample=10, primaries=12, transfer=13)
    assert_converted(apply(data)[0], levels / 1023, P3)
    assert "PQ" in apply(imagecodecs.avif_encode(levels, 90, bitspersample=10, primaries=9, transfer=16), code=1)[1]


@pytest.mark.parametrize("kind", ["WEBP", "AVIF"])
def test_an_animation_is_refused(apply, kind):
    assert "animated" in apply(encoded(kind, save_all=True, append_images=[Image.new("RGB", (53, 37))]), code=1)[1]


@pytest.mark.parametrize("name", [b"Exif", b"application/rdf+xml"])
def test_a_heif_item_whose_type_is_not_text_costs_only_its_file(apply, name):
    exif = Image.Exif()
    exif[315] = "Ann"
    data = encoded("AVIF", exif=exif, xmp=XMP % b"Heron").replace(b"avif", b"heic")
    Path("bad.heic").write_bytes(data.replace(name, b"\xff" + name[1:], 1))
    Path("good.png").write_bytes(PNG)
    # In a process of its own, so that a crash fails only this test.
    command = [sys.executable, "-m", "lattreg_cli", "apply", "bad.heic", "good.png"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "bad.heic: is damaged" in result.stderr
    assert Path("good.print.tif").exists()


def heic(*images, **options):
    heif, data = pillow_heif.from_pillow(images[0]), io.BytesIO()
    for image in images[1:]:
        heif.add_from_pillow(image)
    heif.save(data, quality=-1, chroma=444, matrix_coefficients=0, **options)
    return data.getvalue()


@pytest.mark.parametrize("primary", [0, 1])
def test_the_primary_picture_of_several(apply, primary):
    pictures = noise("uint8", shape=(64, 96)), noise("uint8", shape=(64, 64))
    result, said = apply(heic(*map(Image.fromarray, pictures), primary_index=primary, icc_profile=P3), "--source", "P3")
    assert_converted(result, unit(pictures[primary]), P3)
    assert "only its primary one" in said


def test_a_grids_tiles_are_not_pictures_of_their_own(apply):
    pixels = noise("uint8", shape=(128, 128))
    data = heic(Image.fromarray(pixels), tile_size=64)
    unhidden = data.replace(b"infe\2\0\0\1", b"infe\2\0\0\0")
    assert unhidden != data
    result, said = apply(unhidden)
    assert_converted(result, unit(pixels))
    assert "primary" not in said


@pytest.mark.parametrize("mode", ["L", "LA"])
@pytest.mark.parametrize(("full_range", "levels"), [(0, (16, 89, 235)), (1, (0, 85, 255))])
def test_gray_heic_on_videos_scale(apply, mode, full_range, levels):
    gray = Image.fromarray(np.repeat(np.uint8([levels]), 64, axis=0).repeat(32, axis=1)).convert(mode)
    data = io.BytesIO()
    pillow_heif.from_pillow(gray).save(data, quality=-1, full_range_flag=full_range)
    result = apply(data.getvalue())[0][0, ::32]
    assert_converted(result[:2, :3], np.repeat([[0], [1 / 3]], 3, axis=1))
    assert (result[-1] == 65535).all()


def test_an_avifs_clean_aperture(apply):
    """An ICC profile of the same length gives up its place to the crop: 24 × 16, from column 4 and row 2."""
    data = encoded("AVIF", Image.fromarray(PIXELS[:32, :48]), icc_profile=b"x" * 28, subsampling="4:4:4", quality=100)
    cropped = data.replace(b"colrprof" + b"x" * 28, b"clap" + struct.pack(">8i", 24, 1, 16, 1, -8, 1, -6, 1))
    at = cropped.index(b"ipma") + 15
    essential = bytes(number | 0x80 if number > 3 else number for number in cropped[at : at + cropped[at - 1]])
    cropped = cropped[:at] + essential[:3] + essential[:2:-1] + cropped[at + len(essential) :]
    assert_converted(apply(cropped)[0], decoded(data)[2:18, 4:28])


def test_an_ink_set_means_nothing_for_rgb(apply):
    tag = [(332, 3, 1, 2, True)]
    assert_converted(apply(Path(save("a.tif", PIXELS, extratags=tag)).read_bytes())[0], unit(PIXELS))
    inks = save("b.tif", noise(channels=4), toy_press(), "separated", extratags=tag)
    assert "not supported" in apply(Path(inks).read_bytes(), code=1)[1]


@pytest.mark.parametrize(("dtype", "bits"), [("uint8", 8), ("uint16", 10), ("uint16", 16), ("float32", 32)])
def test_jpeg_xl_depths(apply, dtype, bits):
    pytest.importorskip("pyjpegxl")
    levels = noise(dtype) >> 6 if bits == 10 else noise(dtype)
    data = imagecodecs.jpegxl_encode(levels, lossless=True, bitspersample=bits, effort=1)
    values = levels / 1023 if bits == 10 else unit(levels)
    assert_converted(apply(data)[0], values, SRGB if bits == 8 else LINEAR)  # as this encoder tags them


@pytest.mark.parametrize("shape", [(37, 53), (32, 32), (24, 40), (600, 9)])
@pytest.mark.parametrize("boxed", [False, True])
def test_only_an_animated_jpeg_xl_is_refused(apply, shape, boxed):
    pytest.importorskip("pyjpegxl")
    frame = noise("uint8", shape=shape)
    assert apply(imagecodecs.jpegxl_encode(frame, effort=1, usecontainer=boxed))[0].shape == frame.shape
    assert (
        "animated" in apply(imagecodecs.jpegxl_encode(np.stack([frame] * 2), effort=1, usecontainer=boxed), code=1)[1]
    )


def test_a_lossy_jpeg_xl_keeps_colours_beyond_srgb(apply):
    pyjpegxl = pytest.importorskip("pyjpegxl")
    green = np.full((32, 32, 3), [20, 200, 60], np.uint8)
    data = pyjpegxl.encode_from_numpy(green, lossless=False, icc=ADOBE)
    assert printed_error(apply(data)[0], unit(green), ADOBE).max() < 1
