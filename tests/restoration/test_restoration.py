from itertools import product

import numpy as np
import pytest
from imagecodecs import jpeg_decode, jpeg_encode
from scipy import ndimage

from benchmarks.published.photographs import NAMES, blurred, eight_bit, noisy, photograph, squared_error
from benchmarks.published.restoration import blur_experiment, restore_experiment, scaling_experiment
from lattreg_cli.errors import InputError
from lattreg_cli.restoration.averages import AVERAGES
from lattreg_cli.restoration.blur import Blur
from lattreg_cli.restoration.choice import apply_filter, choose_filter
from lattreg_cli.restoration.deblur import Regularisation

MOTION, GAUSSIAN = Blur("motion", 15), Blur("gaussian", 1.5)
SOME = ["camera", "coffee", "grass", "moon"]


def part(name, mode="L"):
    return photograph(name, mode)[60:300, 100:400]


@pytest.mark.parametrize("name", SOME)
def test_slides_experiments(name):
    assert scaling_experiment(part(name), 1.5)[-1] < 1.05
    assert blur_experiment(part(name))["SIC"] < 1.15  # 300 wide, so the blur is singular


@pytest.mark.parametrize("name", SOME)
@pytest.mark.parametrize(
    ("blur", "sigma", "given", "estimated"), [(None, 30, 1.05, 1.15), (MOTION, 4, 1.15, 1.3), (GAUSSIAN, 4, 1.15, 1.3)]
)
def test_choice_is_near_the_best_candidate(name, blur, sigma, given, estimated):
    figures = restore_experiment(part(name), blur, sigma)
    assert figures["σ given"] < given
    assert figures["σ estimated"] < estimated
    assert figures["over input"] < 1
    assert figures["the estimate"] == pytest.approx(sigma, rel=0.1)
    if blur:
        assert figures["σ 20% low"] < estimated


@pytest.mark.parametrize("name", NAMES)
def test_clean_photograph_is_left_alone(name):
    assert choose_filter(photograph(name, "RGB")).filter is None


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("blur", [MOTION, GAUSSIAN, Blur("motion", 4)], ids=str)
def test_sharp_photograph_is_not_deblurred(name, blur):
    assert choose_filter(photograph(name), blur).filter is None


@pytest.mark.parametrize("name", ["camera", "coffee", "grass"])
@pytest.mark.parametrize("blur", [GAUSSIAN, Blur("gaussian", 3), Blur("gaussian", 0.7)], ids=str)
def test_blur_is_undone_in_a_jpeg(name, blur):
    original, soft = blurred(part(name), blur)
    observed = jpeg_decode(jpeg_encode(eight_bit(noisy(soft, 2))[..., 0], level=90))[..., None]
    restored = apply_filter(observed, choose_filter(observed, blur).filter)
    assert squared_error(restored, original) < squared_error(observed, original)


def textured_crops(side):
    for scene in map(photograph, ["camera", "chelsea", "coffee", "grass", "gravel"]):
        for top, left in product(*(range(0, length - side + 1, side) for length in scene.shape[:2])):
            yield scene[top : top + side, left : left + side]


@pytest.mark.parametrize("side", [64, 128])
def test_clean_crops_are_left_alone(side):
    assert not any(choose_filter(crop).filter for crop in textured_crops(side))


@pytest.mark.parametrize("side", [64, 128])
def test_lightly_noisy_crops_are_hardly_ever_made_worse(side):
    """A subject's own grain can be as white as noise, so no rule that removes light noise is always right."""
    ratios = []
    for original in textured_crops(side):
        observed = eight_bit(noisy(original, 5))
        restored = apply_filter(observed, chosen) if (chosen := choose_filter(observed).filter) else observed
        ratios.append(squared_error(restored, original) / squared_error(observed, original))
    assert sum(ratio > 1.05 for ratio in ratios) <= 1
    assert max(ratios) < 2 and np.mean(ratios) < 0.9


@pytest.mark.parametrize("name", SOME)
def test_heavy_noise_is_removed_from_a_small_crop(name):
    assert restore_experiment(part(name)[:96, :96], None, 30)["over input"] < 0.5


@pytest.mark.parametrize("blur", [None, MOTION])
def test_flat_colour_is_left_alone(blur):
    assert choose_filter(np.full((64, 64, 3), [0, 90, 255], dtype=np.uint8), blur).filter is None


def test_noise_is_found_inside_a_clean_border():
    image = np.pad(eight_bit(noisy(part("camera"), 20)), [(40, 40), (40, 40), (0, 0)], constant_values=255)
    assert choose_filter(image).sigma == pytest.approx(20, rel=0.1)


@pytest.mark.parametrize("average", AVERAGES[2::2], ids=str)
def test_moving_average_is_the_weighted_sum_with_mirrored_borders(average):
    image = np.random.default_rng(0).random((23, 37, 1))
    expected = ndimage.correlate(image[..., 0], average.kernel(), mode="reflect")
    assert apply_filter(image, average)[..., 0] == pytest.approx(expected, abs=1e-5)


def test_regularisation_filter_solves_its_least_squares_problem_with_unseen_margins():
    observed = np.random.default_rng(0).random((6, 26))
    unknowns = np.eye(6 * 30).reshape(-1, 6, 30)
    seen = ndimage.uniform_filter1d(unknowns, 5, axis=2)[:, :, 2:-2]
    terms = [seen, 0.1 * np.diff(unknowns, axis=1), 0.1 * np.diff(unknowns, axis=2)]
    matrix = np.hstack([term.reshape(len(unknowns), -1) for term in terms]).T
    expected = np.linalg.lstsq(matrix, np.pad(observed.ravel(), (0, len(matrix) - observed.size)))[0]
    restored = apply_filter(observed[..., None], Regularisation(Blur("motion", 5), 0.01))
    assert restored[..., 0] == pytest.approx(expected.reshape(6, 30)[:, 2:-2], abs=1e-3)


@pytest.mark.parametrize("blur", [MOTION, MOTION.transposed(), GAUSSIAN], ids=str)
def test_borders_neither_ring_nor_wrap(blur):
    """A steep ramp is not periodic, and mirroring it makes a kink that the blur would have rounded."""
    ramp = np.add.outer(np.arange(100.0), np.arange(130.0))[..., None]
    original, soft = blurred(ramp, blur)
    assert np.abs(apply_filter(soft, Regularisation(blur, 0.01)) - original).max() < 2.5


def test_border_of_a_photograph_is_restored_about_as_well_as_its_middle():
    original, soft = blurred(part("grass"), MOTION)
    observed = eight_bit(noisy(soft, 4))
    restored, sides = apply_filter(observed, choose_filter(observed, MOTION).filter), np.r_[:15, -15:0]
    assert squared_error(restored[:, sides], original[:, sides]) < 1.3 * squared_error(restored, original)


@pytest.mark.parametrize("size", [2, 4.5, 14, 15])
def test_motion_kernel_is_centred_and_as_long_as_asked(size):
    kernel = Blur("motion", size).kernel()[0]
    assert kernel == pytest.approx(kernel[::-1])
    assert kernel.max() == pytest.approx(1 / size)


def test_refuses_tiny_images_and_missing_values():
    with pytest.raises(InputError, match="at least 42 × 16"):
        choose_filter(np.zeros((100, 30, 1)), MOTION)
    with pytest.raises(InputError, match="not numbers"):
        choose_filter(np.full((20, 20, 1), np.nan))


@pytest.mark.parametrize("name", ["grass", "gravel", "hubble_deep_field"])
@pytest.mark.parametrize("sigma", [3, 5, 8])
def test_texture_under_light_noise_is_never_made_worse(name, sigma):
    assert restore_experiment(part(name), None, sigma)["over input"] <= 1


@pytest.mark.parametrize("name", ["grass", "coins", "coffee"])
@pytest.mark.parametrize("sigma", [2, 3, 4])
def test_texture_in_a_small_picture_is_not_taken_for_noise(name, sigma):
    assert restore_experiment(photograph(name)[:128, :128], None, sigma)["over input"] <= 1


@pytest.mark.parametrize("seed", range(8))
def test_no_draw_of_noise_tips_fine_texture_into_filtering(seed):
    scene = part("gravel")
    assert choose_filter(eight_bit(noisy(scene, 5, 100 + seed))).filter is None


def test_detail_at_the_border_of_a_small_blurred_picture_counts():
    assert restore_experiment(photograph("camera")[:128, :128], Blur("motion", 4), 1)["over input"] <= 1
