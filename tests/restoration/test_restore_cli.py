import json
import os
from pathlib import Path

import numpy as np
import pytest
import tifffile
from imagecodecs import cms_profile
from PIL import Image

from benchmarks.published.photographs import blurred, eight_bit, noisy, photograph, squared_error
from lattreg_cli.restoration.blur import Blur

SCENE = photograph("astronaut", "RGB")[20:220, 120:360]
NOISY = eight_bit(noisy(SCENE, 20))


def restore(lattreg, *arguments):
    return json.loads(lattreg("restore", *arguments, "--json").stdout)


@pytest.mark.parametrize(("dtype", "scale"), [("uint8", 1), ("uint16", 257), ("float32", 1 / 255)])
def test_cleans_noise_and_keeps_depth_profile_and_tags(lattreg, dtype, scale):
    profile = cms_profile("adobergb")
    pixels = (NOISY * float(scale)).astype(dtype)
    tifffile.imwrite(
        "a.tif",
        pixels,
        photometric="rgb",
        iccprofile=profile,
        resolution=(360, 360),
        description="Eileen",
        metadata=None,
    )
    result = restore(lattreg, "a.tif")
    assert (result["output"], result["filter"], result["sigma_estimated"]) == ("a.restored.tif", "moving-average", True)
    assert result["sigma"] == pytest.approx(20 * scale, rel=0.1)
    with tifffile.TiffFile("a.restored.tif") as file:
        page = file.pages[0]
        assert (page.dtype, page.iccprofile, page.resolution, page.description) == (
            dtype,
            profile,
            (360, 360),
            "Eileen",
        )
        assert squared_error(page.asarray() / scale, SCENE) < 0.4 * squared_error(NOISY, SCENE)


def test_says_what_it_chose_and_takes_sigma_in_the_images_levels(lattreg):
    tifffile.imwrite("a.tif", NOISY.astype(np.uint16) * 257)
    assert "moving average" in lattreg("restore", "a.tif", "--sigma", 20 * 257).stdout
    assert "left unchanged" in lattreg("restore", "a.tif", "--sigma", 20).stdout


def test_clean_jpeg_is_copied_or_decoded_without_change(lattreg):
    Image.fromarray(SCENE).save("a.jpg", quality=95)
    assert not restore(lattreg, "a.jpg", "-o", "b.jpg")["changed"]
    assert np.array_equal(Image.open("b.jpg"), Image.open("a.jpg"))
    lattreg("restore", "a.jpg")
    assert squared_error(tifffile.imread("a.restored.tif"), np.array(Image.open("a.jpg"))) < 0.5


@pytest.mark.parametrize("turned", [False, True])
def test_motion_is_horizontal_as_displayed(lattreg, turned):
    original, soft = blurred(SCENE, Blur("motion", 15))
    observed = eight_bit(noisy(soft, 4))
    if turned:
        original, observed = np.rot90(original), np.rot90(observed)
    tifffile.imwrite("a.tif", observed, extratags=[(274, "H", 1, 6 if turned else 1)])
    assert restore(lattreg, "a.tif", "--blur", "Motion:15")["filter"] == "regularisation"
    assert squared_error(tifffile.imread("a.restored.tif"), original) < 0.5 * squared_error(observed, original)
    assert "does not show the blur" in lattreg("restore", "a.tif", "--blur", "vertical:15").stdout


def test_a_sigma_too_low_for_the_blur_is_raised_and_named(lattreg):
    Image.fromarray(eight_bit(noisy(blurred(SCENE, Blur("motion", 15))[1], 4))).save("a.png")
    result = lattreg("restore", "a.png", "--blur", "motion:15", "--sigma", 2, "--json")
    assert "more noise than --sigma 2" in result.stderr
    assert json.loads(result.stdout)["sigma"] == pytest.approx(4, rel=0.1)


@pytest.mark.parametrize("kind", ["unassalpha", "assocalpha"])
def test_alpha_is_kept_and_hidden_pixels_cast_no_halo(lattreg, kind):
    pixels = np.dstack([eight_bit(noisy(np.full((120, 120, 3), 180), 15)), np.full((120, 120), 255, np.uint8)])
    pixels[:, :30] = 0
    tifffile.imwrite("a.tif", pixels, photometric="rgb", extrasamples=[kind])
    assert restore(lattreg, "a.tif")["changed"]
    restored = tifffile.imread("a.restored.tif")
    assert (restored[..., 3] == pixels[..., 3]).all() and not restored[:, :30].any()
    assert restored[:, 30, :3].mean() == pytest.approx(180, abs=3)


def test_each_page_gets_its_own_filter(lattreg):
    with tifffile.TiffWriter("a.tif") as file:
        for pixels in (SCENE, NOISY):
            file.write(pixels, metadata=None)
    Path("out").mkdir()
    assert [page["changed"] for page in restore(lattreg, "a.tif", "-o", "out")["pages"]] == [False, True]
    assert (tifffile.imread("out/a.restored.tif", key=0) == SCENE).all()


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("a.tif --blur motion", 2, "such as motion:15"),
        ("a.tif --blur disk:3", 2, "not a known blur"),
        ("a.tif --blur gaussian:nan", 2, "from 0.5 to 12"),
        ("a.tif --sigma -1", 2, "0 or more"),
        ("a.tif --sigma nan", 2, "0 or more"),
        ("a.tif -o a.tif --force", 1, "also an input"),
        ("a.tif -o -", 1, "standard output"),
        ("a.tif -o b.gif", 1, "does not name an image format"),
        ("a.tif --blur motion:99", 1, "a.tif: is too small"),
        ("missing.tif", 1, "missing.tif"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(lattreg, arguments, code, message):
    tifffile.imwrite("a.tif", NOISY)
    assert message in lattreg("restore", *arguments.split(), code=code).stderr
    assert [path.name for path in Path().iterdir()] == ["a.tif"]


def test_refuses_an_image_past_the_size_limit(lattreg):
    tifffile.imwrite("a.tif", np.zeros((16, 70_000), np.uint8))
    assert "65,535 pixels a side" in lattreg("restore", "a.tif", code=1).stderr


def test_no_other_images_output_and_nobodys_picture_is_replaced(lattreg):
    for name in ("x/a.tif", "x/a.jpg", "y/a.tif", "y/a.restored.tif"):
        Path(name).parent.mkdir(exist_ok=True)
        Image.fromarray(SCENE).save(name)
    for _ in range(2):
        beside = [restore(lattreg, name)["output"] for name in ("x/a.tif", "x/a.jpg")]
        apart = [restore(lattreg, name, "-o", "new/")["output"] for name in ("x/a.tif", "y/a.tif")]
        assert [Path(name).name.removesuffix(".restored.tif") for name in beside + apart] == ["a", "a.jpg", "a", "y-a"]
    assert "not a restored image" in lattreg("restore", "y/a.tif", code=1).stderr


def test_a_preview_page_is_left_out_and_stops_nothing(lattreg):
    with tifffile.TiffWriter("a.tif") as file:
        file.write(NOISY, metadata=None)
        file.write(NOISY[::20, ::20], metadata=None, subfiletype=1)
    assert "previews are left out" in lattreg("restore", "a.tif").stderr
    with tifffile.TiffFile("a.restored.tif") as file:
        assert [page.shape for page in file.pages] == [NOISY.shape]


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.jpg"])
@pytest.mark.parametrize("pixels", [SCENE, NOISY], ids=["clean", "noisy"])
def test_an_original_is_replaced_only_by_force_and_an_earlier_output_freely(lattreg, name, pixels):
    source = name.replace("a", "b")
    Image.fromarray(SCENE[::-1]).save(name)
    Image.fromarray(pixels).save(source, quality=100)
    original = Path(name).read_bytes()
    assert "--force" in lattreg("restore", "-o", name, source, code=1).stderr
    assert Path(name).read_bytes() == original
    lattreg("restore", "-o", name, source, "--force")
    assert Path(name).read_bytes() != original
    lattreg("restore", "-o", name, source)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_output_is_no_more_readable_than_its_source(lattreg):
    tifffile.imwrite("a.tif", NOISY)
    Path("a.tif").chmod(0o600)
    assert Path(restore(lattreg, "a.tif")["output"]).stat().st_mode & 0o077 == 0


def test_says_when_the_evidence_is_too_thin_and_a_sigma_settles_it(lattreg):
    Image.fromarray(photograph("camera")[384:, 384:, 0]).save("lawn.png")
    assert "cannot be told from fine detail" in lattreg("restore", "lawn.png").stdout
    assert restore(lattreg, "lawn.png")["in_doubt"]
    assert restore(lattreg, "lawn.png", "--sigma", 10)["changed"]
