"""`--intent picture`, on a simulated matte paper."""

import json

import imagecodecs
import numpy as np
import pytest
import tifffile
from scipy.interpolate import RegularGridInterpolator

from lattreg_cli import InputError, convert_image, convert_images, export
from lattreg_cli.colour import delta_e76
from lattreg_cli.gamut_mapping.typical import pure_hues
from lattreg_cli.icc.container import parse_profile
from lattreg_cli.profiling.hue_space import to_hue_space
from lattreg_cli.transform.cms import convert, from_lab, to_lab
from lattreg_cli.transform.pixels import rescale
from lattreg_cli.transform.spaces import built_in
from sample_data.scene import scene
from tests.image_tools import GRAY, save, toy_press, toy_printer
from tests.profiling.printers import MATTE, built_for

SRGB, SCENE = built_in("sRGB"), scene()
GRAYS = np.linspace([0, 0, 0], [1, 1, 1], 256)


@pytest.fixture(scope="module")
def matte():
    return built_for(MATTE.lab).profile


@pytest.fixture(scope="module")
def cube(matte, tmp_path_factory):
    """The exported conversion of the scene, as a function of sRGB."""
    folder = tmp_path_factory.mktemp("cube")
    written = export(matte, folder / "scene.cube", image=save(folder / "scene.tif", rescale(SCENE, "u2")))
    assert (written.intent, written.bpc) == ("picture", False)
    nodes = np.loadtxt(written.output, skiprows=2).reshape(65, 65, 65, 3).transpose(2, 1, 0, 3)
    return RegularGridInterpolator([np.linspace(0, 1, 65)] * 3, nodes)


def printed(picture, printer, intent="picture", **options):
    return to_lab(convert_image(picture, printer, intent=intent, **options), printer)


def test_the_print_is_closer_than_with_the_relative_intent_and_opens_the_shadows(matte):
    original = to_lab(SCENE, SRGB)
    prints = [printed(SCENE, matte, intent) for intent in ("relative", "perceptual", "picture")]
    relative, perceptual, picture = (delta_e76(lab, original).mean() for lab in prints)
    assert max(perceptual, picture) < relative
    is_dark = original[..., 0] < 20
    relative, perceptual, picture = (lab[is_dark, 0].std() for lab in prints)
    assert min(perceptual, picture) > relative


@pytest.mark.parametrize("intent", ["perceptual", "picture"])
def test_a_deep_sky_does_not_turn_purple(matte, intent):
    sky, print_of_it = (
        to_hue_space(lab[:60, 5]) @ [0, 1, 1j] for lab in (to_lab(SCENE, SRGB), printed(SCENE, matte, intent))
    )
    assert np.angle(print_of_it / sky, deg=True).max() < 6


def test_a_picture_that_the_paper_holds_prints_as_in_relative_colorimetric(matte):
    held = to_lab(0.1 + 0.85 * SCENE, matte)
    how = {"source": built_in("Lab")}
    errors = delta_e76(printed(held, matte, **how), printed(held, matte, "relative", bpc=False, **how))
    assert errors.mean() < 0.2 and errors.max() < 1


def test_the_exported_cube_is_the_conversion_that_apply_makes(matte, cube):
    applied = convert_image(rescale(SCENE, "u2"), matte, intent="picture")
    assert delta_e76(to_lab(cube(SCENE), matte), to_lab(applied / 65535, matte)).mean() < 0.2  # a .cube has no curves


def test_grays_stay_neutral_and_rise_from_full_ink_to_none(matte):
    picture = np.vstack([scene(160, 256), GRAYS[None]])
    inks = convert_image(picture, matte, intent="picture")[-1]
    lab = to_lab(inks, matte)
    assert inks[0].max() < 0.01 and (inks[-1] == 1).all()
    assert np.diff(lab[:, 0]).min() > -0.01 and np.diff(lab[::8, 0]).min() > 0.3 and np.diff(lab[:, 0]).max() < 0.7
    neutrals = to_lab(from_lab(lab * [1, 0, 0], matte), matte)  # this paper's darkest grays have a tint
    assert delta_e76(lab, neutrals)[8:].max() < 0.3


def test_colours_that_the_picture_lacks_print_sensibly(matte, cube):
    pastels = np.array([[0.8, 0.6, 0.8], [0.6, 0.8, 0.8], [0.8, 0.8, 0.5], [0.6, 0.45, 0.65]])
    assert delta_e76(to_lab(cube(pastels), matte), to_lab(pastels, SRGB)).max() < 4


def test_ramps_reverse_no_more_than_the_papers_gamut_makes_them(matte, cube):
    def worst_reversal(inks):
        lightness = to_lab(inks, matte)[..., 0]
        return (np.maximum.accumulate(lightness) - lightness).max()

    ramps = GRAYS[:, None] * pure_hues(np.arange(18) / 18)
    assert worst_reversal(cube(ramps)) < worst_reversal(convert_image(ramps, matte))


@pytest.mark.parametrize(
    "picture",
    [SCENE[:1, :1], np.zeros((9, 9, 3)), np.tile([1.0, 0, 0], (9, 9, 1)), SCENE[..., 1], np.zeros((9, 9, 4))],
    ids=["one pixel", "black", "flat red", "gray", "transparent"],
)
def test_odd_pictures_print_near_their_relative_print(picture):
    printer = parse_profile(toy_printer())
    fitted, usual = (convert_image(picture, printer, intent=intent)[..., :3] for intent in ("picture", "relative"))
    assert delta_e76(to_lab(fitted, printer), to_lab(usual, printer)).max() < 15


def test_what_lies_under_transparency_does_not_change_the_print(matte):
    first = np.dstack([SCENE, np.ones(SCENE.shape[:2])])
    first[:, 100:, 3] = 0
    second = first.copy()
    second[:, 100:, :3] = [0, 0, 1]
    prints = [convert_image(picture, matte, intent="picture")[:, :100] for picture in (first, second)]
    assert (prints[0] == prints[1]).all()


def test_every_kind_of_file_gives_the_print_of_its_colours(matte, tmp_path):
    pixels, press = rescale(SCENE, "u1"), parse_profile(toy_press())
    inks = rescale(np.dstack([1 - SCENE, np.zeros(SCENE.shape[:2])]), "u1")
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels))
    save(tmp_path / "b.tif", pixels, tile=(32, 48))
    save(tmp_path / "c.tif", inks, press.data, "separated")
    save(tmp_path / "d.tif", pixels[..., 1], GRAY, "minisblack")
    batch = convert_images(tmp_path, matte, output=tmp_path / "out", intent="picture")
    png, tiled, cmyk, gray = (to_lab(tifffile.imread(job.output) / 255, matte) for job in batch.files)
    assert (png == tiled).all() and np.hypot(gray[..., 1], gray[..., 2]).mean() < 1
    assert delta_e76(cmyk, printed(to_lab(inks / 2.55, press), matte, source=built_in("Lab"))).mean() < 0.5


def test_a_series_shares_one_conversion_and_is_updated_as_a_whole(matte, lattreg, tmp_path):
    (tmp_path / "matte.icc").write_bytes(matte.data)
    pictures = rescale(np.array([SCENE, 0.5 + SCENE / 2]), "u1")
    pictures[:, :4, :4] = 60
    names = [save(f"{number}.tif", picture) for number, picture in enumerate(pictures)]

    def run(*arguments):
        return json.loads(lattreg("apply", *arguments, "--intent", "picture", "--update", "--json").stdout)

    def corners(result):
        return [tuple(tifffile.imread(file["output"])[0, 0]) for file in result["files"]]

    assert len(set(corners(run(*names)))) == 2
    assert len(set(corners(run(*names, "--together")))) == 1
    assert run(*names, "--together")["skipped"] == 2
    assert run(names[0], "--together")["converted"] == 1
    assert "--intent picture" in lattreg("apply", *names, "--together", code=None).output


def test_the_proof_shows_the_fitted_print(matte):
    proof = convert_image(SCENE, matte, intent="picture", proof=True)
    assert np.abs(proof - convert(convert_image(SCENE, matte, intent="picture"), matte, SRGB).clip(0, 1)).mean() < 0.002


def test_the_picture_intent_in_the_settings_file_leaves_other_commands_working(lattreg, tmp_path):
    (tmp_path / "toy.icc").write_bytes(toy_printer())
    (tmp_path / "lattreg.yaml").write_text("intent: picture\n")
    assert json.loads(lattreg("export", "--grid", 2, "--json").stdout)["intent"] == "relative"
    assert (
        json.loads(lattreg("apply", save("a.tif", np.zeros((2, 2, 3), "u1")), "--json").stdout)["intent"] == "picture"
    )


def test_export_needs_an_image_for_the_picture_intent(matte, tmp_path):
    with pytest.raises(InputError, match="--image"):
        export(matte, tmp_path / "a.cube", intent="picture")
