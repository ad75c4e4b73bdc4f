"""The fit of a wedge, and what it finds wrong."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from lattreg_cli import InputError
from lattreg_cli.measurements import Patches
from lattreg_cli.monochrome.curve import LEVELS, as_rgb
from lattreg_cli.monochrome.examination import examine_wedge
from lattreg_cli.monochrome.fit import fit_smooth
from lattreg_cli.regression import Lattice, fit_lattice
from sample_data.gray_mode import SimulatedGrayMode

STEPS = np.linspace(0, 1, 21)
MODE = SimulatedGrayMode()


def wedge(levels, lab):
    lab = np.outer(lab, [1, 0, 0]) if lab.ndim == 1 else lab
    return Patches(as_rgb(levels), lab, tuple(str(number + 1) for number in range(len(levels))))


def curve_error(fitted, mode=MODE):
    return np.abs(fitted.curve.lab - mode.lab(as_rgb(LEVELS)))[:, 0].mean()


def test_the_fit_is_lattice_regression_and_its_held_out_values_are_exact():
    levels = np.repeat(STEPS, 2)
    lab = SimulatedGrayMode(noise=1).measure(as_rgb(levels))
    fit = fit_smooth(levels, lab)

    def refitted(rows):
        alpha = fit.alphas[0] * len(LEVELS) / rows.sum()  # that function's two terms are means, not sums
        return fit_lattice(Lattice((LEVELS,)), levels[rows, None], lab[rows, :1], alpha, penalty="thin-plate")

    assert fit.nodes[:, 0] == pytest.approx(refitted(levels >= 0).values[:, 0], abs=1e-3)
    assert fit.without_each_step()[14, 0] == pytest.approx(refitted(levels != STEPS[7]).predict(STEPS[7:8, None]), 1e-4)


@pytest.mark.parametrize("noise", [0.3, 1, 3])
def test_the_noise_is_found_and_smoothed_away(noise):
    levels = np.linspace(0, 1, 86)
    fitted = examine_wedge(wedge(levels, SimulatedGrayMode(noise=noise).measure(as_rgb(levels))))
    assert fitted.fit.noise[0] == pytest.approx(noise, rel=0.2)
    assert curve_error(fitted) < 0.45 * noise and not fitted.misreads
    assert ("uneven" in [finding.kind for finding in fitted.findings]) == (noise >= 1)


@settings(max_examples=8)
@given(st.integers(11, 60), st.floats(0, 4), st.floats(0.4, 4), st.integers(0, 99))
def test_lightness_never_reverses(steps, noise, power, seed):
    levels = np.linspace(0, 1, steps)
    curve = examine_wedge(
        wedge(levels, 15 + 75 * levels**power + np.random.default_rng(seed).normal(0, noise, steps))
    ).curve
    sent = curve.level_for(np.linspace(0, 100, 500))
    assert np.diff(curve.lab[:, 0]).min() >= 0 and np.diff(sent).min() >= 0 and sent[-1] == 1


@pytest.mark.parametrize("wrong", [{8: 35}, {0: 40}, {20: 75}, {2: 70, 5: 5, 14: 20}])
def test_misread_steps_are_named_and_left_out(wrong):
    lab = MODE.measure(as_rgb(STEPS))
    lab[list(wrong), 0] = list(wrong.values())
    fitted = examine_wedge(wedge(STEPS, lab))
    assert [misread.indices[0] for misread in fitted.misreads] == list(wrong) and curve_error(fitted) < 0.15
    assert all(f"patch {index + 1}," in finding.seen for index, finding in zip(wrong, fitted.findings, strict=False))


def test_a_strip_read_backwards_is_left_out_and_a_jumble_is_refused():
    random = np.random.default_rng(0)
    levels = random.permutation(np.tile(np.linspace(0, 1, 52), 2))
    lab = MODE.measure(as_rgb(levels))
    with pytest.raises(InputError, match="in its order"):
        examine_wedge(wedge(levels, random.permutation(lab)))
    lab[20:40] = lab[20:40][::-1]
    fitted = examine_wedge(wedge(levels, lab))
    assert {misread.indices[0] for misread in fitted.misreads} <= set(range(20, 40)) and curve_error(fitted) < 0.1


@pytest.mark.parametrize("steps", [11, 21])
@pytest.mark.parametrize(
    "shape", [lambda x: x**0.45, lambda x: x**4, lambda x: np.interp(x, [0, 0.27, 0.82, 1], [0, 0, 1, 1])]
)
def test_a_sharp_true_curve_has_no_misreads(steps, shape):
    levels = np.linspace(0, 1, steps)
    assert not examine_wedge(wedge(levels, 10 + 85 * shape(levels))).misreads


@pytest.mark.parametrize("rebound", [0, 4])
def test_blocked_shadows_are_named_and_the_rest_is_used(rebound):
    lab = SimulatedGrayMode(blocked=0.2).measure(as_rgb(STEPS))
    lab[:, 0] += rebound * (1 - STEPS / 0.2).clip(0)
    fitted = examine_wedge(wedge(STEPS, lab))
    assert fitted.curve.darkest_level == pytest.approx(0.2, abs=0.015)
    assert fitted.curve.black[0] == pytest.approx(12, abs=0.3)
    (finding,) = fitted.findings
    assert "block up from 80%" in finding.seen and ("lighter again" in finding.seen) == bool(rebound)


def test_a_negative_is_turned_round():
    fitted = examine_wedge(wedge(1 - STEPS, MODE.measure(as_rgb(STEPS))))
    assert curve_error(fitted) < 0.15 and "invert" in fitted.as_read.notes[-1]


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        (STEPS[::10], "only 3 gray steps"),
        (STEPS[:-1], "no step of bare paper"),
        (STEPS[2:], "no step of full black"),
        (np.delete(STEPS, range(5, 15)), "no step between 25% .* and 80%"),
    ],
)
def test_too_little_of_a_wedge_is_refused(levels, message):
    with pytest.raises(InputError, match=message):
        examine_wedge(wedge(levels, MODE.lab(as_rgb(levels))))
