import base64
import json
import re
import subprocess
from pathlib import Path

import imagecodecs
import numpy as np
import pytest

import lattreg_cli
from lattreg_cli.colour import lift_black, xyz_to_lab
from lattreg_cli.cube import cube_surface
from lattreg_cli.icc.container import parse_profile, read_profile
from lattreg_cli.icc.lut import Lut16, encode_lab
from lattreg_cli.icc.tags import encode_description, encode_matrix, encode_text
from lattreg_cli.quality.gamut import covered_share, gamut_cells
from lattreg_cli.transform.spaces import with_tags
from tests.image_tools import lattice, noise, save, straight, toy_lab, toy_press, toy_printer


@pytest.fixture(autouse=True)
def papers(lattreg):
    """A paper, and one whose colours all have half the chroma."""
    Path("vivid.icc").write_bytes(toy_printer())
    forward = Lut16(straight(3), encode_lab(toy_lab(lattice(17)) * [1, 0.5, 0.5]), straight(3)).encode()
    Path("dull.icc").write_bytes(changed({f"A2B{intent}": forward for intent in range(3)}))


def changed(tags):
    return with_tags(parse_profile(toy_printer()), tags).data


def inspected(lattreg, *arguments):
    return json.loads(lattreg("inspect", "--json", *arguments).stdout)["profiles"]


def test_overlaps_of_boxes_are_exact():
    def box(corner, sides):
        return gamut_cells(np.array(corner) + cube_surface(9) * sides)

    whole, shifted = box([10, -40, -40], [80, 80, 80]), box([50, 0, -40], [40, 80, 80])
    assert whole.sum() * 8 == 80**3
    assert (covered_share(whole, shifted), covered_share(shifted, whole)) == (0.25, 0.5)


def test_the_figures_of_a_known_printer(lattreg):
    (found,) = inspected(lattreg, "vivid.icc")
    assert found["paper_white"] == pytest.approx(xyz_to_lab(np.array([0.85, 0.88, 0.77])), abs=0.02)
    assert found["dmax"] == pytest.approx(-np.log10(0.88 * 0.01), abs=0.01)
    assert found["version"] == "2.4" and found["embedded"]["patches"] is None
    assert 0 < found["adobe_rgb_share"] < found["srgb_share"] < 1
    assert found["gray_balance"]["mean"] < 1 and found["gray_steps"]["relative"] > 0


def test_a_black_that_was_scaled_away_has_no_density(lattreg):
    forward = Lut16(straight(3), encode_lab(toy_lab(lattice(3)) * lattice(3).max(axis=-1, keepdims=True)), straight(3))
    Path("scaled.icc").write_bytes(changed({"A2B1": forward.encode()}))
    assert inspected(lattreg, "scaled.icc")[0]["dmax"] is None


def test_the_volume_is_iccgamuts(lattreg, program, sample_profile):
    Path("sample.icc").write_bytes(sample_profile.read_bytes())
    report = subprocess.check_output([program("iccgamut"), "-v", "sample.icc"], text=True)
    volume = float(re.search(r"gamut is ([\d.]+)", report)[1])
    assert inspected(lattreg, "sample.icc")[0]["gamut_volume"] == pytest.approx(volume, rel=0.03)


def test_a_folder_of_profiles_is_compared(lattreg):
    dull, vivid = inspected(lattreg, ".")
    assert dull["covered_by"] == pytest.approx([1, 1], abs=0.02)
    assert vivid["covered_by"] == pytest.approx([0.25, 1], abs=0.02)
    assert re.search(r"2\. vivid.icc +25% +-", lattreg("inspect").stdout)


def test_what_is_embedded(lattreg, sample_profile):
    profile = read_profile(sample_profile)
    settings = {"format": 1, "media": "Baryta", "notes": "Gloss\x1b[2J\non", "bases": ["old.icc"]}
    Path("own.icc").write_bytes(with_tags(profile, {"ltrg": encode_text(json.dumps(settings))}).data)
    embedded = inspected(lattreg, "own.icc")[0]["embedded"]
    assert (embedded["patches"], embedded["light"], embedded["settings"]["media"]) == (700, "D50", "Baryta")
    text = lattreg("inspect", "own.icc").stdout
    assert "Baryta" in text and "old.icc" in text and "Gloss [2J on" in text


def test_another_makers_readings_and_light(lattreg):
    d65_to_d50 = encode_matrix(np.diag([0.9642 / 0.9505, 1, 0.8249 / 1.089]))
    rows = "".join(f"{level},0,0,40,50,30,{condition}\n" for level in range(9) for condition in ("M0", "M2"))
    Path("theirs.icc").write_bytes(changed({"targ": encode_text("R,G,B,L,a,b,Filter\n" + rows), "chad": d65_to_d50}))
    embedded = inspected(lattreg, "theirs.icc")[0]["embedded"]
    assert (embedded["patches"], embedded["lighting"]) == (9, "M0 and M2 readings, for a light of x 0.313, y 0.329")


def test_damaged_extras_do_not_hide_the_figures(lattreg):
    Path("odd.icc").write_bytes(changed({"targ": encode_text("rubbish " * 50)}))
    (found,) = inspected(lattreg, "odd.icc")
    assert "targ" in found["embedded"]["unreadable"][0] and found["gamut_volume"] > 0


def test_papers_are_ranked_as_the_gamut_warning_counts(lattreg):
    save("photo.tif", noise("uint8", shape=(60, 60)))
    dull, vivid = (found["image"] for found in inspected(lattreg, "dull.icc", "vivid.icc", "--image", "photo.tif"))
    assert (vivid["rank"], dull["rank"]) == (1, 2) and vivid["mean_delta_e"] < dull["mean_delta_e"]
    warned = json.loads(lattreg("apply", "photo.tif", "-p", "vivid.icc", "--gamut-warning", "--json").stdout)
    assert vivid["share"] == pytest.approx(1 - warned["files"][0]["out_of_gamut"], abs=0.01)


def test_the_closer_print_ranks_first_even_if_less_of_it_is_in_gamut(lattreg):
    """Black point compensation brings every gray within a weak black's reach, but lightens it."""
    weak = Lut16(straight(3), encode_lab(lift_black(toy_lab(lattice(17)), 9, 30)), straight(3)).encode()
    Path("matte.icc").write_bytes(changed({f"A2B{intent}": weak for intent in range(3)}))
    save("night.tif", np.array([[[20, 20, 20]] * 19 + [[150, 60, 60]]], np.uint8))
    matte, glossy = (found["image"] for found in inspected(lattreg, "matte.icc", "dull.icc", "--image", "night.tif"))
    assert matte["share"] > glossy["share"] and (glossy["rank"], matte["rank"]) == (1, 2)


def test_the_report_shows_the_picture_upright_and_proofed_on_each_paper(lattreg):
    save("red.tif", np.full((20, 30, 3), [190, 70, 70], np.uint8), extratags=[(274, "H", 1, 6)])
    lattreg("inspect", "dull.icc", "vivid.icc", "--image", "red.tif", "--report", "papers.html")
    shown = re.findall(r'jpeg;base64,([^"]+)" alt="([^":]+)', Path("papers.html").read_text("utf-8"))
    assert [caption for _, caption in shown] == ["red.tif", "1. vivid.icc", "2. dull.icc"]
    original, _, dull = (imagecodecs.jpeg8_decode(base64.b64decode(data)) for data, _ in shown)
    proof = lattreg_cli.convert_image(np.array([[190, 70, 70]], np.uint8), "dull.icc", proof=True)[0]
    assert original.shape[0] > original.shape[1]
    assert [*original[0, 0].tolist(), *dull[0, 0].tolist()] == pytest.approx([190, 70, 70, *proof.tolist()], abs=3)


def test_transparent_pixels_do_not_count(lattreg):
    save("logo.tif", np.array([[[128, 128, 128, 255], [0, 0, 255, 0]]], np.uint8), extrasamples=["unassalpha"])
    assert inspected(lattreg, "vivid.icc", "--image", "logo.tif")[0]["image"]["share"] == 1


def test_the_report_keeps_text_as_text_and_follows_the_overwrite_rule(lattreg):
    Path("shop").mkdir()
    Path("shop/odd.icc").write_bytes(changed({"desc": encode_description("<script>alert(1)</script>", 2)}))
    for _ in range(2):
        lattreg("inspect", "shop/odd.icc", "dull.icc", "--report", "papers.html")
    page = Path("papers.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "shop/" not in page
    assert "Gamut slice at L* 50" in page and page.count("<img") == 10
    Path("notes.html").write_text("mine")
    assert "--force" in lattreg("inspect", "--report", "notes.html", code=1).stderr
    assert Path("notes.html").read_text() == "mine"


def test_refusals(lattreg):
    Path("press.icc").write_bytes(toy_press())
    Path("broken.icc").write_bytes(changed({f"A2B{intent}": b"mft2\0\0\0\0" for intent in range(3)}))
    assert "not an RGB printer profile" in lattreg("inspect", "press.icc", code=1).stderr
    assert "broken.icc" in lattreg("inspect", "broken.icc", code=1).stderr
    assert "--image" in lattreg("inspect", "--source", "sRGB", code=2).stderr


def test_inspect_from_python():
    found = lattreg_cli.inspect(["vivid.icc", Path("dull.icc")])
    assert [each.profile for each in found.profiles] == ["vivid.icc", "dull.icc"] and len(repr(found)) < 400
    for wrong in ("missing.icc", [], 3):
        with pytest.raises(lattreg_cli.InputError):
            lattreg_cli.inspect(wrong)


def test_every_makers_profile_is_read(real_data):
    found = lattreg_cli.inspect(list(real_data.rglob("*.ic[cm]"))).profiles
    assert found and all(85 < each.paper_white[0] <= 100 and each.description.isascii() for each in found)
    assert [each.embedded.unreadable for each in found] == [()] * len(found)
