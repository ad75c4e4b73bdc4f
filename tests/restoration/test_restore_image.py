import numpy as np
import pytest
from PIL import Image

from benchmarks.published.photographs import blurred, eight_bit, noisy, photograph, squared_error
from lattreg_cli import InputError, restore_image
from lattreg_cli.restoration.blur import Blur

SCENE = photograph("astronaut", "RGB")[20:220, 120:360]
NOISY = eight_bit(noisy(SCENE, 20))


def cut_out(shown, under, faintest=0):
    """A disc of one picture, with another under the transparent pixels around it."""
    y, x = np.indices(shown.shape[:2])
    disc = np.hypot(y - y.mean(), x - x.mean()) < 70
    return np.dstack([np.where(disc[..., None], shown, under), np.where(disc, 255, faintest)]).astype(np.uint8), disc


@pytest.mark.parametrize("channels", [0, slice(1), slice(3)])
@pytest.mark.parametrize(("dtype", "scale"), [("uint8", 1), (">u2", 257), ("float64", 1 / 255)])
def test_array_comes_back_restored_in_its_own_shape_and_type(channels, dtype, scale):
    given = (NOISY[..., channels] * float(scale)).astype(dtype)
    given.flags.writeable = False
    result = restore_image(given)
    assert (result.pixels.shape, result.pixels.dtype.name, result.output) == (given.shape, given.dtype.name, None)
    assert squared_error(result.pixels / scale, SCENE[..., channels]) < 0.4 * 20**2
    assert len(repr(result)) < 120


def test_file_gives_the_arrays_result(tmp_path):
    Image.fromarray(NOISY).save(tmp_path / "a.png")
    result = restore_image(str(tmp_path / "a.png"))
    assert result.changed and result.output == tmp_path / "a.restored.png"
    assert np.array_equal(Image.open(result.output), restore_image(NOISY).pixels)


@pytest.mark.parametrize("faintest", [0, 1])
def test_noise_under_transparent_pixels_is_not_the_pictures(faintest):
    assert not restore_image(cut_out(SCENE, eight_bit(noisy(SCENE, 40)), faintest)[0]).changed


@pytest.mark.parametrize("under", [0, SCENE, eight_bit(noisy(SCENE, 80))], ids=["black", "clean", "noisier"])
def test_noise_of_a_cut_out_is_measured_and_removed(under):
    given, disc = cut_out(NOISY, under)
    result = restore_image(given)
    assert result.choices[0].sigma == pytest.approx(20, rel=0.1)
    assert squared_error(result.pixels[disc, :3], SCENE[disc]) < 0.4 * 20**2
    assert np.array_equal(result.pixels[~disc], given[~disc])


def test_blur_of_a_cut_out_is_judged_by_what_is_visible():
    sharp, soft = blurred(SCENE, Blur("gaussian", 1.5))
    soft = eight_bit(noisy(soft, 2))
    assert not restore_image(cut_out(sharp, soft)[0], blur="gaussian:1.5").changed
    given, disc = cut_out(soft, sharp)
    restored = restore_image(given, blur="gaussian:1.5").pixels
    assert squared_error(restored[disc, :3], sharp[disc]) < 0.7 * squared_error(soft[disc], sharp[disc])


@pytest.mark.parametrize("blur", [None, "motion:5"])
@pytest.mark.parametrize("opaque", [np.s_[:0], np.s_[::2], np.s_[:9, :9]])
def test_too_few_visible_pixels_are_left_alone(blur, opaque):
    alpha = np.zeros(NOISY.shape[:2], np.uint8)
    alpha[opaque] = 255
    result = restore_image(np.dstack([NOISY, alpha]), blur=blur)
    assert not result.changed and "too little of it is opaque" in repr(result)


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        ("missing.tif", {}, "missing.tif"),
        (None, {}, "must be a path"),
        (NOISY.astype(int), {}, "uint8"),
        (np.moveaxis(NOISY, 2, 0), {}, "channels last"),
        (NOISY[:8], {}, "the image is too small"),
        (NOISY, {"output": "a.tif"}, "not written to a file"),
        (NOISY, {"blur": 15}, "such as motion:15"),
        (NOISY, {"sigma": "3"}, "0 or more"),
    ],
)
def test_bad_input_is_an_input_error(image, options, message):
    with pytest.raises(InputError, match=message):
        restore_image(image, **options)
