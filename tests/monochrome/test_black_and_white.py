"""Black-and-white profiles, from the chart to the print."""

import json
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy.interpolate import CubicSpline

import lattreg_cli
from benchmarks import wedges
from lattreg_cli.colour import lab_to_xyz, to_relative
from lattreg_cli.icc.container import assemble_profile, parse_profile, read_profile
from lattreg_cli.icc.tags import creation_time, encode_curve, encode_description, encode_xyz
from lattreg_cli.measurements import read_measurements
from lattreg_cli.monochrome.curve import LEVELS, as_rgb
from lattreg_cli.transform.cms import INTENTS, convert, from_lab, to_lab
from lattreg_cli.transform.spaces import built_in
from sample_data.generate import write_readings
from sample_data.gray_mode import SimulatedGrayMode
from sample_data.measure import measure_chart
from tests.image_tools import noise, save

MODE = SimulatedGrayMode()
LINEAR = np.linspace(MODE.black, MODE.paper, 256)


@pytest.fixture(scope="module")
def made(samples):
    return {gray: lattreg_cli.make_profile(samples / "wedge.csv", gray=gray) for gray in (False, True)}


@pytest.fixture(autouse=True)
def profiles(lattreg, made):
    made[False].save("rgb.icc")
    made[True].save("gray.icc")


def printed(levels):
    return MODE.lab(as_rgb(levels))[:, 0]


def data(result):
    return json.loads(result.stdout)


def test_profile_says_what_it_built_and_can_build_it_again(lattreg, samples):
    assert "black-and-white profile (RGB), from 21 gray steps" in lattreg("profile", samples / "wedge.csv").stdout
    again = data(lattreg("profile", "gray.icc", "-o", "again.icc", "--json"))
    assert (again["black_and_white"], again["colour_space"], again["blocked_from"]) == (True, "GRAY", None)
    assert again["dmax"] == pytest.approx(-np.log10(lab_to_xyz(np.array([MODE.black, 0, 0]))[1]), abs=0.01)
    assert read_profile(Path("again.icc")).tags["B2A0"] == read_profile(Path("gray.icc")).tags["B2A0"]


@pytest.mark.parametrize("intent", INTENTS)
def test_every_intent_sends_gray_for_the_lightness_of_a_colour(made, intent):
    lab = np.random.default_rng(0).uniform([0, -60, -60], [100, 60, 60], (50, 3))
    sent = from_lab(lab, made[False].icc, intent)
    assert np.ptp(sent, axis=1).max() == 0
    assert sent[:, :1] == pytest.approx(from_lab(lab * [1, 0, 0], made[True].icc, intent), abs=1e-4)
    assert from_lab(np.array([[100.0, 0, 0]]), made[False].icc, intent).min() == 1


@pytest.mark.parametrize("version", [2, 4])
@pytest.mark.parametrize("gray", [False, True])
def test_perceptual_is_linear_and_the_proof_has_the_tint(samples, gray, version):
    profile = lattreg_cli.make_profile(samples / "wedge.csv", gray=gray, icc_version=version).icc
    srgb = from_lab(np.outer(100 * LEVELS, [1, 0, 0]), built_in("sRGB"))
    assert printed(convert(srgb, built_in("sRGB"), profile, "perceptual")[:, 0]) == pytest.approx(LINEAR, abs=0.35)
    proof = to_lab(LEVELS[:, None] if gray else as_rgb(LEVELS), profile, "absolute")
    assert proof == pytest.approx(MODE.lab(as_rgb(LEVELS)), abs=0.35)


@pytest.mark.parametrize("name", ["rgb.icc", "gray.icc"])
def test_argyll_agrees_with_little_cms(program, name):
    program("icclu")
    assert max(wedges.engine_gaps(read_profile(Path(name)), Path(name))) < 0.02


def test_from_chart_to_verification(lattreg):
    assert data(lattreg("chart", "--wedge", "-n", 26, "--json"))["patches"] == 56
    measure_chart(Path("wedge.csv"), Path("read.csv"))
    levels = read_measurements([Path("read.csv")]).rgb[:, 0]
    steps, copies = np.unique(np.rint(255 * levels), return_counts=True)
    assert steps == pytest.approx(np.linspace(0, 255, 26), abs=0.5) and list(copies) == [4, *[2] * 24, 4]
    assert abs(np.corrcoef(levels, np.arange(56))[0, 1]) < 0.3 and np.mean(np.abs(np.diff(levels)) > 0.2) > 0.95

    lattreg("profile", "read.csv", "--gray", "-o", "mode.icc")
    lattreg("chart", "--verify", "-p", "mode.icc", "-n", 21)
    measure_chart(Path("verify.csv"), Path("check.csv"))
    verified = data(lattreg("evaluate", "check.csv", "--target", "verify.csv", "-p", "mode.icc", "--json"))
    assert (verified["basis"], verified["verdict"], verified["patches"]) == ("verification", "Excellent", 21)
    assert verified["print"]["mean"] < 0.15
    assert data(lattreg("evaluate", "read.csv", "-p", "mode.icc", "--json"))["basis"] == "cross-validation"


def test_wedges_of_two_tonings_are_not_pooled_in_silence():
    for name, mode, seed in (("warm", MODE, 1), ("again", MODE, 2), ("cool", SimulatedGrayMode(sepia=4), 3)):
        write_readings(Path(f"{name}.csv"), as_rgb(LEVELS[::15]), mode.measure(as_rgb(LEVELS[::15]), seed))
    assert not lattreg_cli.make_profile("warm.csv", "again.csv").findings
    assert [finding.kind for finding in lattreg_cli.make_profile("warm.csv", "cool.csv").findings] == ["drift"]


def test_the_size_of_a_wedge():
    assert len(np.unique(lattreg_cli.make_chart(wedge=True).rgb)) == 52
    filled = lattreg_cli.make_chart(11, wedge=True, pages=1, paper="4x6")
    assert len(np.unique(filled.rgb)) == 11 and filled.patches > 26
    for steps in (10, 257):
        with pytest.raises(lattreg_cli.InputError, match="from 11 to 256"):
            lattreg_cli.make_chart(steps, wedge=True)


def test_evaluate_sees_a_change_of_mode(made):
    rgb = as_rgb(np.linspace(0, 1, 18))
    changed = SimulatedGrayMode(black=20).measure(rgb)
    found = lattreg_cli.evaluate("gray.icc", rgb, changed)
    assert found.print.mean == pytest.approx(np.abs(changed[:, 0] - printed(rgb[:, 0])).mean(), rel=0.2)
    assert [finding.kind for finding in found.findings] == ["drift"]


def test_the_reports_show_tones_and_no_gamut(lattreg):
    lattreg("evaluate", "-p", "gray.icc", "--report", "accuracy.html")
    lattreg("inspect", "rgb.icc", "--report", "paper.html")
    for name in ("accuracy.html", "paper.html"):
        page = Path(name).read_text("utf-8")
        assert "Lightness of each step" in page and "Tint of each step" in page and "Dmax is 1.85" in page
        assert "Gamut slice" not in page and "gamut volume" not in page and "colour cast" not in page


def test_apply_writes_rgb_or_gray_as_the_profile_is(lattreg):
    save("photo.tif", noise("uint16", shape=(20, 20)))
    lattreg("apply", "photo.tif", "-p", "rgb.icc", "-o", "rgb.tif")
    lattreg("apply", "photo.tif", "-p", "gray.icc", "-o", "gray.tif")
    rgb, gray = tifffile.imread("rgb.tif"), tifffile.imread("gray.tif")
    assert np.ptp(rgb, axis=2).max() == 0 and gray.shape == (20, 20)
    exact = convert(tifffile.imread("photo.tif") / 65535, built_in("sRGB"), read_profile(Path("gray.icc")), bpc=True)
    assert gray / 65535 == pytest.approx(exact[..., 0], abs=0.5 / 255)
    with tifffile.TiffFile("gray.tif") as file:
        embedded = parse_profile(file.pages[0].iccprofile)
    assert embedded.colour_space == "GRAY" and "targ" not in embedded.tags
    assert "already converted" in lattreg("apply", "gray.tif", "-p", "gray.icc").stderr


@pytest.mark.parametrize("options", [{"intent": "picture"}, {"simulate": "gray.icc"}])
def test_other_conversions_send_a_gray_ramp_that_rises(options):
    picture = np.concatenate([np.tile(as_rgb(LEVELS), (8, 1, 1)), noise("uint8", shape=(8, 256)) / 255])
    sent = lattreg_cli.convert_image(picture, "rgb.icc", **options)
    assert np.ptp(sent, axis=2).max() == 0 and np.diff(sent[0, :, 0]).min() >= 0 and sent[0, -1, 0] == 1


def test_the_picture_intent_prints_a_colour_as_the_gray_of_its_lightness():
    colours = noise("uint8", shape=(32, 32)) / 255
    grays = from_lab(to_lab(colours, built_in("sRGB")) * [1, 0, 0], built_in("sRGB"))
    sent = lattreg_cli.convert_image(np.concatenate([colours, grays]), "rgb.icc", intent="picture")
    assert sent[:32] == pytest.approx(sent[32:], abs=0.01)


def test_compare_takes_a_wedge_and_its_profile(samples):
    assert lattreg_cli.compare("gray.icc", samples / "wedge.csv", "rgb.icc").rows[0].mean < 0.2


def test_a_proof_is_sepia_and_a_tint_is_not_out_of_gamut():
    gray = np.full((2, 2, 3), 0.5)
    proof = to_lab(lattreg_cli.convert_image(gray, "gray.icc", gamut_warning=True, bpc=False), built_in("sRGB"))
    (match,) = lattreg_cli.lookup([[0.5] * 3], "gray.icc", bpc=False).colours
    expected = to_relative(MODE.lab(np.array([match.rgb]) / 255), MODE.lab(np.ones((1, 3)))[0])[0]
    assert proof[0, 0] == pytest.approx(expected, abs=0.3) and expected[2] > 8 and match.in_gamut


@pytest.mark.parametrize("connection", ["XYZ ", "Lab "])
def test_another_makers_gray_profile_of_one_curve(lattreg, connection):
    tags = {
        "desc": encode_description("Dot gain", 2),
        "wtpt": encode_xyz(np.array([0.85, 0.88, 0.75])),
        "kTRC": encode_curve(0.02 + 0.98 * LEVELS**1.7),
    }
    Path("theirs.icc").write_bytes(assemble_profile(tags, 2, creation_time(), "prtr", "GRAY", connection))
    ramp = as_rgb(np.linspace(0, 1, 30))
    expected = convert(ramp, built_in("sRGB"), read_profile(Path("theirs.icc")), bpc=True)[:, 0]
    assert [match.rgb[0] for match in lattreg_cli.lookup(ramp, "theirs.icc").colours] == pytest.approx(
        255 * expected, abs=0.3
    )
    (survey,) = data(lattreg("inspect", "theirs.icc", "--json"))["profiles"]
    assert (survey["colour_space"], survey["black_and_white"], survey["gamut_volume"]) == ("GRAY", True, None)


def test_the_correction_curves_make_lightness_linear(lattreg):
    lattreg("export", "-p", "gray.icc", "--format", "cube")
    assert "\nLUT_1D_SIZE 256\n" in Path("gray.cube").read_text()
    assert printed(np.loadtxt("gray.cube", skiprows=2)[:, 0]) == pytest.approx(LINEAR, abs=0.3)

    for _ in range(2):
        lattreg("export", "-p", "rgb.icc", "--format", "acv")
    acv = Path("rgb.acv").read_bytes()
    version, curves, count, *numbers = struct.unpack(f">{len(acv) // 2}h", acv)
    outputs, inputs = np.reshape(numbers[: 2 * count], (count, 2)).T
    assert (version, curves, count, numbers[2 * count :]) == (4, 5, 16, [2, 0, 0, 255, 255] * 4)
    assert printed(CubicSpline(inputs, outputs, bc_type="natural")(range(256)) / 255) == pytest.approx(LINEAR, abs=0.4)

    Path("rgb.acv").write_bytes(acv[:-1] + b"\xfe")  # edited in Photoshop
    assert "--force" in lattreg("export", "-p", "rgb.icc", "--format", "acv", code=1).stderr


@pytest.mark.parametrize(
    ("target", "expected"), [("0,90\n40,70\n100,20", [90, 70, 20]), ("0,100\n40,50\n100,0", [95, 53.5, 12])]
)
def test_a_target_curve_is_followed_as_far_as_the_paper_reaches(lattreg, target, expected):
    Path("target.csv").write_text(f"Gray,L\n{target}\n")
    lattreg("export", "-p", "rgb.icc", "--target", "target.csv", "-o", "curve.cube")
    assert printed(np.loadtxt("curve.cube", skiprows=2)[[255, 153, 0], 0]) == pytest.approx(expected, abs=0.3)


def test_what_makes_no_sense_gets_a_message(lattreg, samples, sample_profile):
    shutil.copy(sample_profile, "colour.icc")
    Path("reversing.csv").write_text("Gray,L\n0,90\n40,50\n60,55\n100,20\n")
    wedge, chart = samples / "wedge.csv", samples / "measurements.csv"
    refusals = {
        "needs no base": ("profile", wedge, "--base", "colour.icc"),
        "made from a gray wedge": ("profile", chart, "--gray"),
        "black-and-white profile": ("profile", chart, "--base", "rgb.icc"),
        "make a chart with --wedge": ("chart", "--refine", "rgb.icc"),
        "takes only gray": ("evaluate", chart, "-p", "rgb.icc"),
        "one curve": ("export", "-p", "rgb.icc", "--format", "lattice"),
        "is a colour profile": ("export", "-p", "colour.icc", "--format", "acv"),
        "must not reverse": ("export", "-p", "rgb.icc", "--target", "reversing.csv"),
    }
    for message, arguments in refusals.items():
        assert message in lattreg(*arguments, code=1).stderr


def test_every_real_wedge_builds_without_a_misread(real_data):
    paths = [*(real_data / "wedges").iterdir(), real_data / "refuse" / "grey_only_epson9800_ABW.txt"]
    for path in paths:
        if path.suffix == ".icm":
            assert lattreg_cli.evaluate(path, path.with_name("epson9800_darkest_52x5.txt")).forward.mean < 0.3
            assert not np.ptp(lattreg_cli.make_chart(verify=path).rgb, axis=1).any()
        else:
            kinds = [finding.kind for finding in lattreg_cli.make_profile(path).findings]
            assert kinds == (["uneven"] if "gravure" in path.name else [])


def test_21_readings_of_a_real_inkjet_are_enough(real_data):
    for name in ("epson9800_darkest_52x5.txt", "canon_pro1000_matte_256.txt"):
        printing, proofing = wedges.inkjet_errors(read_measurements([real_data / "wedges" / name])).max(axis=0)
        assert printing < 0.2 and proofing < 0.4


def test_a_real_photogravure_is_smoothed(real_data):
    ours, linear, least_step, _ = wedges.noisy_errors(read_measurements([real_data / wedges.PHOTOGRAVURE])).T
    assert (ours < linear).all() and least_step.min() >= 0
