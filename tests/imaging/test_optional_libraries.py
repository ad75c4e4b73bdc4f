"""Without simplejpeg and OpenColorIO, which only add speed, the pixels are the same."""

import io

import numpy as np
import pytest
from PIL import Image

import lattreg_cli
from lattreg_cli.icc.container import parse_profile
from lattreg_cli.imaging.formats import jpeg_decoding
from lattreg_cli.transform import engine
from tests.image_tools import ADOBE, LINEAR, noise, toy_press, toy_printer

CODINGS = {
    "4:2:0": ("RGB", {}),
    "4:4:4": ("RGB", {"subsampling": 0, "optimize": True}),
    "progressive": ("RGB", {"progressive": True}),
    "restarts": ("RGB", {"restart_marker_rows": 1}),
    "no YCbCr": ("RGB", {"keep_rgb": True}),
    "gray": ("L", {}),
    "CMYK": ("CMYK", {}),
}


def jpeg(mode="RGB", **options):
    data = io.BytesIO()
    Image.fromarray(noise("uint8", shape=(70, 90))).convert(mode).save(data, "JPEG", quality=90, **options)
    return data.getvalue()


@pytest.mark.parametrize("coding", CODINGS)
def test_jpeg_without_simplejpeg(monkeypatch, coding):
    mode, options = CODINGS[coding]
    data, channels = jpeg(mode, **options), len(mode)
    usual = jpeg_decoding.decode_jpeg(data, channels)
    monkeypatch.setattr(jpeg_decoding, "simplejpeg", None)
    for sound in (data, data[:-2] + bytes(200) + data[-2:], data + data):
        assert np.array_equal(jpeg_decoding.decode_jpeg(sound, channels), usual)
    for damaged in (data[:-lost] + end for lost in (12, 50, 300) for end in (b"", data[-2:])):
        with pytest.raises(ValueError, match=r"missing|cut short"):
            jpeg_decoding.decode_jpeg(damaged, channels)


def test_libjpeg_still_words_its_warnings_as_expected():
    pytest.importorskip("simplejpeg")
    data = jpeg(restart_marker_rows=1)
    at = data.index(b"\xff\xd1")
    with pytest.raises(ValueError, match="corrupt"):
        jpeg_decoding.decode_jpeg(data[:at] + bytes(range(200)) + data[at:], 3)
    with pytest.raises(ValueError, match="corrupt"):
        jpeg_decoding.decode_jpeg(data[: at - 100] + data[at:], 3)
    padded = data[:at] + bytes(20) + data[at:]
    assert np.array_equal(jpeg_decoding.decode_jpeg(padded, 3), jpeg_decoding.decode_jpeg(data, 3))


@pytest.mark.parametrize(
    ("source", "channels", "dtype"),
    [(ADOBE, 3, "uint8"), (LINEAR, 3, "uint16"), (toy_press(), 4, "uint16")],
    ids=["Adobe RGB", "with input curves", "CMYK"],
)
def test_colours_without_opencolorio(monkeypatch, source, channels, dtype):
    pytest.importorskip("PyOpenColorIO")
    monkeypatch.setenv("LATTREG_CACHE", "")
    pixels = noise(dtype, channels, (150, 150))
    pixels[0, :2] = np.array([[0], [np.iinfo(dtype).max]])

    def converted():
        return lattreg_cli.convert_image(pixels, parse_profile(toy_printer()), source=parse_profile(source)).astype(int)

    usual = converted()
    monkeypatch.setattr(engine, "ocio", None)
    difference = np.abs(converted() - usual)
    assert difference.max() <= 1  # where the last bit of a float decides the rounding
    assert difference.mean() < (0.001 if dtype == "uint8" else 0.1)
    assert not difference[0, :2].any()
