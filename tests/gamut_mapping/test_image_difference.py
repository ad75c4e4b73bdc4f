import numpy as np
import pytest

from lattreg_cli.gamut_mapping.image_difference import BlockedShadows, ImageDifference
from lattreg_cli.gamut_mapping.toe import Toe
from lattreg_cli.gamut_mapping.uniform_space import WHITE, from_compressed, to_compressed, to_uniform, uniform_lightness

RANDOM = np.random.default_rng(0)
ORIGINAL = RANDOM.normal(0, 15, (3, 1, 40)) + RANDOM.normal(0, 4, (3, 6, 40))
PRINTED = 0.4 * ORIGINAL + RANDOM.normal(0, 1, ORIGINAL.shape)
WEIGHTS = np.full(40, 1 / 40)


def test_the_compressed_space_has_an_exact_inverse():
    lab = RANDOM.uniform([0, -120, -120], [100, 120, 120], (500, 3))
    assert np.abs(from_compressed(to_compressed(lab)) - lab).max() < 1e-3


@pytest.mark.parametrize(
    "first, second, published",  # Sharma, Wu & Dalal's CIEDE2000 pairs 25, 26, 28 and 32
    [
        ((60.2574, -34.0099, 36.2677), (60.4626, -34.1751, 39.4387), 1.2644),
        ((63.0109, -31.0961, -5.8663), (62.8187, -29.7946, -4.0864), 1.2630),
        ((35.0831, -44.1164, 3.7933), (35.0232, -40.0716, 1.5901), 1.8645),
        ((90.9257, -0.5406, -0.9208), (88.6381, -0.8985, -0.7239), 1.5381),
    ],
)
def test_small_distances_in_the_uniform_space_are_near_ciede2000(first, second, published):
    assert np.linalg.norm(np.diff(to_uniform(np.array([first, second])))) == pytest.approx(published, rel=0.25)


def test_a_perfect_print_has_no_difference():
    value, gradient = ImageDifference(ORIGINAL, WEIGHTS)(ORIGINAL)
    assert abs(value) < 1e-6 and np.abs(gradient).max() < 1e-6


def test_a_shift_in_lightness_costs_what_icid_says():
    shifted = ORIGINAL + np.array([10, 0, 0])[:, None, None]
    assert ImageDifference(ORIGINAL, WEIGHTS)(shifted)[0] == pytest.approx(1 - 1 / (1 + 0.002 * 10**2), abs=1e-5)


@pytest.mark.parametrize(
    "cost, at",
    [
        (ImageDifference(ORIGINAL, WEIGHTS), PRINTED),
        (BlockedShadows(ORIGINAL[0], 0.6 * ORIGINAL[0], WEIGHTS), PRINTED[0]),
    ],
)
def test_gradients_agree_with_finite_differences(cost, at):
    step = 1e-4 * np.random.default_rng(1).normal(size=at.shape)
    change = cost(at + step)[0] - cost(at - step)[0]
    assert change and change == pytest.approx(2 * np.vdot(cost(at)[1], step), rel=1e-3)


@pytest.mark.parametrize("black", [0.5, 3, 24, 60, 90])
@pytest.mark.parametrize("darkest", [0, 25, 95])
def test_the_toe_rises_from_the_papers_black_to_white(black, darkest):
    lightness = np.linspace(0, WHITE, 200)
    curve = lightness + Toe.of(black, darkest).lift(lightness)
    assert (
        curve[[0, -1]] == pytest.approx([float(uniform_lightness(black)), WHITE], abs=1e-6) and np.diff(curve).min() > 0
    )
    if darkest > black:
        assert (curve == lightness)[lightness > uniform_lightness(darkest)].all()
