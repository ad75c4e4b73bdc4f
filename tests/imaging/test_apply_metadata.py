"""What describes the picture is kept, and what would contradict the new pixels is not."""

import json
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin

from lattreg_cli.imaging.extended_xmp import merged
from lattreg_cli.imaging.xmp import without_colour_claims
from tests.image_tools import ADOBE, SRGB, assert_converted, noise, save, toy_printer, unit

XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:ps="http://ns.adobe.com/photoshop/1.0/" xmlns:exif='http://ns.adobe.com/exif/1.0/'
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" ps:ICCProfile="sRGB > IEC" ps:City="ps:ColorMode='3'" ps:ColorMode='4'>
<exif:ColorSpace>1</exif:ColorSpace><xmp:Thumbnails><rdf:Alt><rdf:li>AAAA</rdf:li></rdf:Alt></xmp:Thumbnails>
<xmp:Rating>5</xmp:Rating></rdf:Description></rdf:RDF></x:xmpmeta>"""
DESCRIPTIVE = {
    "IFD0:Artist": "Zoë",
    "IFD0:Orientation": 6,
    "IFD0:XResolution": 360,
    "IFD0:YResolution": 720,
    "ExifIFD:FNumber": 2.8,
    "ExifIFD:DateTimeOriginal": "2020:01:02 03:04:05",
    "ExifIFD:UserComment": "żółć",
    "GPS:GPSLatitude": 51.5,
    "XMP-dc:Title": "Heron",
    "IPTC:Caption-Abstract": "At dawn",
}
STALE = {"ExifIFD:ColorSpace": 1, "InteropIFD:InteropIndex": "R98", "XMP-photoshop:ICCProfileName": "sRGB"}


@pytest.fixture(autouse=True)
def printer(lattreg):
    Path("printer.icc").write_bytes(toy_printer())


@pytest.mark.parametrize("name", ["a.tif", "motorola.tif", "a.jpg", "a.png"])
def test_exiftool_finds_the_same_description_in_every_format(lattreg, program, name):
    if name.endswith("tif"):
        save(name, noise("uint8"), byteorder="<" if name == "a.tif" else ">")
    else:
        Image.fromarray(noise("uint8")).save(name, icc_profile=SRGB)
    edits = [f"-{key}={value}" for key, value in (DESCRIPTIVE | STALE | {"IFD0:ResolutionUnit": 2}).items()]
    subprocess.run([program("exiftool"), "-q", "-q", "-n", *edits, name], check=True)
    outputs = ["b.tif", "b.png", "b.jpg"]
    for output in outputs:
        lattreg("apply", name, "-o", output, "--keep-location")
    report = subprocess.run([program("exiftool"), "-j", "-n", "-G1", *outputs], capture_output=True, check=True)
    for found in json.loads(report.stdout):
        assert {key: found.get(key) for key in DESCRIPTIVE} == DESCRIPTIVE, found["SourceFile"]
        assert [found.get(key) for key in STALE] == [0xFFFF, None, None]
        assert found["ICC_Profile:ProfileDescription"].startswith("Toy")
        assert "ExifTool:Warning" not in found


def test_xmp_loses_only_its_colour_claims():
    description = ElementTree.fromstring(without_colour_claims(XMP))[0][0]
    assert list(description.attrib.values()) == ["ps:ColorMode='3'"]
    assert [child.text for child in description] == ["5"]
    assert without_colour_claims(b"<a b='c'>\xff</a>") == b"<a b='c'>\xff</a>"
    assert len(ElementTree.fromstring(merged(XMP, XMP))[0]) == 2


def test_photoshop_layers_and_previews_go_and_paths_stay(lattreg):
    def resource(number, data):
        return struct.pack(">4sHHI", b"8BIM", number, 0, len(data)) + data + bytes(len(data) % 2)

    resources = resource(1036, b"thumbnail") + resource(2000, b"path") + resource(1039, SRGB)
    tags = [
        (37724, 7, 6, b"layers", True),
        (34377, 1, len(resources), resources, True),
        (318, 5, 2, (1, 3, 1, 3), True),
    ]
    result = lattreg("apply", save("a.tif", noise(), extratags=tags))
    assert "layers are left out" in result.stderr
    with tifffile.TiffFile("a.print.tif") as tiff:
        found = tiff.pages[0].tags
        assert found[34377].value == resource(2000, b"path")
        assert 37724 not in found
        assert 318 not in found


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.jpg"])
def test_resolution(lattreg, name):
    Image.fromarray(noise("uint8")).save(name, dpi=(300, 600))
    assert "taken as sRGB" in lattreg("apply", name).stderr
    with Image.open("a.print.tif") as image:
        assert image.info["dpi"] == (300, 600)


def test_png_text(lattreg):
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", "Ann", zip=True)
    text.add_itxt("Order", "№ 7")
    Image.fromarray(noise("uint8")).save("a.png", pnginfo=text)
    lattreg("apply", "a.png")
    lattreg("apply", "a.png", "-o", "b.png")
    with Image.open("a.print.tif") as tiff, Image.open("b.png") as png:
        assert tiff.tag_v2[315] == "Ann"
        assert tiff.getexif().get_ifd(34665)[37510].endswith("Order: № 7".encode())
        assert (png.text["Author"], png.text["Order"]) == ("Ann", "№ 7")


def test_a_camera_jpeg_in_adobe_rgb_has_no_profile(lattreg):
    exif = Image.Exif()
    exif[34665] = {40961: 0xFFFF, 40965: {1: "R03"}}
    Image.fromarray(noise("uint8")).save("a.jpg", exif=exif)
    assert "Adobe RGB" in lattreg("apply", "a.jpg").stderr
    with Image.open("a.jpg") as image:
        assert_converted(tifffile.imread("a.print.tif"), unit(np.asarray(image)), ADOBE)


@pytest.mark.parametrize(("jfif", "exif", "expected"), [(96, 300, 300), (72, 300, 300), (300, 72, 300)])
def test_a_jpegs_two_resolutions(lattreg, jfif, exif, expected):
    tags = Image.Exif()
    tags.update({282: exif, 283: exif, 296: 2})
    Image.fromarray(noise("uint8")).save("a.jpg", dpi=(jfif, jfif), exif=tags)
    lattreg("apply", "a.jpg")
    with Image.open("a.print.tif") as image:
        assert image.info["dpi"] == (expected, expected)
