import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile

import lattreg_cli
from lattreg_cli.icc.container import read_profile
from lattreg_cli.inspection.named_colours import read_colours, typed_colour
from lattreg_cli.transform.cms import to_lab
from tests.image_tools import ADOBE, save, toy_printer

RED, SKY = (200 / 255, 16 / 255, 46 / 255), (0, 0.6, 1)


@pytest.fixture(autouse=True)
def printer(lattreg):
    Path("printer.icc").write_bytes(toy_printer())


def listed(lattreg, *arguments):
    return json.loads(lattreg("lookup", "--json", *arguments).stdout)["colours"]


@pytest.mark.parametrize("how", [(0, False), (1, False), (1, True), (2, False), (3, False)])
@pytest.mark.parametrize("space", ["rgb", "lab"])
def test_transicc_agrees_to_half_a_level(lattreg, program, sample_profile, space, how):
    Path("adobe.icc").write_bytes(ADOBE)
    low, high = ([0] * 3, [255] * 3) if space == "rgb" else ([0, -90, -90], [100, 90, 90])
    rows = [",".join(map(str, row)) for row in np.random.default_rng(0).uniform(low, high, (40, 3)).round(2)]
    intent, bpc = how
    source = "-iadobe.icc" if space == "rgb" else "-i*Lab"
    command = [program("transicc"), "-n", "-c0", source, f"-o{sample_profile}", f"-t{intent}", *["-b"] * bpc]
    answer = subprocess.run(command, input="\n".join(rows).replace(",", " ") + "\n", capture_output=True, text=True)
    name = ("perceptual", "relative", "saturation", "absolute")[intent]
    options = ["-p", sample_profile, "--source", "adobe.icc", "--intent", name, "--bpc" if bpc else "--no-bpc"]
    found = [colour["rgb"] for colour in listed(lattreg, *options, *(f"{space}:{row}" for row in rows))]
    assert np.ravel(found) == pytest.approx(np.array(answer.stdout.split(), float).clip(0, 255), abs=0.5)


def test_a_colour_gets_the_rgb_that_apply_gives_it(lattreg):
    lattreg("apply", save("a.tif", np.array([[[200, 90, 46], [255] * 3, [0] * 3]], np.uint8)), "--depth", 16)
    found = [colour["rgb"] for colour in listed(lattreg, "#C85A2E", "#fff", "rgb:0,0,0")]
    assert found == pytest.approx(tifffile.imread("a.print.tif")[0] / 257, abs=0.5)


def test_gamut_and_difference(lattreg, sample_profile):
    shutil.copy(sample_profile, "printer.icc")
    inside, black = to_lab(np.array([[0.7, 0.5, 0.4], [0, 0, 0]]), read_profile(sample_profile))
    asked = ["lab:{},{},{}".format(*inside), "lab:50,110,-100", "lab:0,0,0"]
    near, vivid, dark = listed(lattreg, *asked, "--no-bpc")
    assert near["in_gamut"] and near["delta_e"] < 0.5 and near["printed_lab"] == pytest.approx(inside, abs=0.5)
    assert near["rgb"] == pytest.approx([178.5, 127.5, 102], abs=1.5)
    assert not vivid["in_gamut"] and vivid["delta_e"] > 20
    assert not dark["in_gamut"] and dark["delta_e"] == pytest.approx(np.linalg.norm(black), abs=1)
    assert [colour["in_gamut"] for colour in listed(lattreg, *asked, "--intent", "perceptual")] == [True, False, False]
    assert lattreg("lookup", *asked).stdout.count("OUT") == 2


def test_reverse_leads_back(lattreg, sample_profile):
    shutil.copy(sample_profile, "printer.icc")
    (there,) = listed(lattreg, "rgb:150,120,100", "--source", "AdobeRGB")
    (back,) = listed(lattreg, "--reverse", "rgb:{},{},{}".format(*there["rgb"]), "--source", "AdobeRGB")
    assert back["rgb"] == pytest.approx(there["rgb"]) and back["printed_lab"] == pytest.approx(there["printed_lab"])
    assert back["source_rgb"] == pytest.approx([150, 120, 100], abs=1.5)
    assert "is Lab" in lattreg("lookup", "--reverse", "lab:50,0,0", code=1).stderr


@pytest.mark.parametrize("text", ["#c8102e", "C8102E", "rgb:200,16,46", "RGB(200, 16, 46)", "rgb:200,0;16;46"])
def test_ways_to_type_a_colour(text):
    assert typed_colour(text).values == pytest.approx(RED)


@pytest.mark.parametrize(
    "text", ["#c8102", "rgb:1,2", "rgb:1,2,3,4", "rgb:0,0,256", "rgb:5%,0%,0%", "lab:150,0,0", "lab:nan,0,0", "red"]
)
def test_a_mistyped_colour_is_named(lattreg, text):
    assert text in lattreg("lookup", text, code=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "name,hex\nBrand red,#c8102e\nSky,#09f\n",
        "Our colours\r\n\r\nHex code;Use;Colour name\r\nC8102E;logo;Brand red\r\n0099FF;;Sky\r\n",
        "name,R,G,B\nBrand red,200,16,46\nSky,0,153,255\n",
        "No.\tColour\tRed\tGreen\tBlue\n1\tBrand red\t200\t16\t46\n2\tSky\t0\t153\t255\n",
        'name,colour\nBrand red,"rgb:200,16,46"\nSky,rgb:0,153,255\n',
        "# house colours\n#c8102e Brand red\n#0099ff Sky\n",
    ],
)
def test_ways_to_list_colours(text):
    Path("brand.csv").write_text(text, "utf-8-sig")
    assert read_colours(Path("brand.csv")) == ([("Brand red", "rgb", RED), ("Sky", "rgb", SKY)], [])


def test_a_first_name_may_look_like_a_heading():
    Path("brand.csv").write_text("Brand hex\nname,hex\nHexagon red,c8102e\n")
    assert read_colours(Path("brand.csv"))[0] == [("Hexagon red", "rgb", RED)]


def test_lab_comes_before_rgb_except_in_reverse():
    Path("both.csv").write_text("name,R,G,B,L,a,b\nSky,0,153,255,60,-5,-60\n")
    assert read_colours(Path("both.csv"))[0] == [("Sky", "lab", (60, -5, -60))]
    assert read_colours(Path("both.csv"), wants_rgb=True)[0] == [("Sky", "rgb", SKY)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Red,#c8102\nSky,#0099ff\n", "line 1: '#c8102' is not a colour"),
        ("Red,#c8102e\nSky,blue\n", "line 2: holds no colours"),
        ("name,hex\nRed,#c8102e\nSky,\n", "line 3"),
        ("name,R,G,B\nRed,0.8,0.1,0.2\n", "on 0-1"),
        ("name,R,G,B\nRed,300,0,0\n", "line 2"),
        ("Illuminant D65\nname,L,a,b\nRed,50,60,30\n", "D65"),
        ("Red,200,16,46\n", "name,R,G,B"),
        ("", "lists no colours"),
    ],
)
def test_a_faulty_list_is_refused(lattreg, text, message):
    Path("brand.csv").write_text(text)
    assert message in lattreg("lookup", "brand.csv", code=1).stderr


def test_lookup_from_python():
    typed, as_array = (lattreg_cli.lookup(given, "printer.icc") for given in ("#c8102e", np.array([RED])))
    assert typed.colours[0].rgb == as_array.colours[0].rgb and len(repr(typed)) < 100
    for wrong in ([], [[200, 16, 46]], [1, 0], None, [object()], "missing.csv"):
        with pytest.raises(lattreg_cli.InputError):
            lattreg_cli.lookup(wrong, "printer.icc")


def test_several_profiles_are_all_shown(lattreg, sample_profile):
    alone = [json.loads(lattreg("lookup", "c8102e", "-p", p, "--json").stdout) for p in ("printer.icc", sample_profile)]
    both = ("lookup", "c8102e", "-p", "printer.icc", "-p", sample_profile)
    assert json.loads(lattreg(*both, "--json").stdout) == {"profiles": alone}
    assert lattreg(*both).stdout.count("c8102e") == 2


def test_a_default_profile_is_one_file_whatever_its_name(lattreg, monkeypatch):
    shutil.copy("printer.icc", "my paper; matte, 2.icc")
    Path("lattreg.yaml").write_text("profile: my paper; matte, 2.icc\n")
    assert lattreg("lookup", "c8102e").stdout.startswith("my paper; matte, 2.icc")
    Path("lattreg.yaml").unlink()
    monkeypatch.setenv("LATTREG_PROFILE", "my paper; matte, 2.icc")
    assert lattreg("lookup", "c8102e").stdout.startswith("my paper; matte, 2.icc")


def test_the_absolute_intent_is_suggested_only_where_it_comes_closer(lattreg):
    assert "--intent absolute" in lattreg("lookup", "lab:60,10,10").stderr
    assert not lattreg("lookup", "lab:60,10,10", "--intent", "absolute").stderr
    assert not lattreg("lookup", "lab:100,0,0", "c8102e").stderr


def test_one_long_name_does_not_lengthen_the_other_rows(lattreg):
    Path("brand.csv").write_text("Our colours\n" + "n" * 40_000 + ",#c8102e\n" + "Sky,#0099ff\n" * 100)
    assert len(lattreg("lookup", "brand.csv").stdout) < 60_000
