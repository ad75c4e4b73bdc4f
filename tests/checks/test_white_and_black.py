"""A measured white or black is kept unless it cannot be one."""

import numpy as np
import pytest

from lattreg_cli import make_profile
from lattreg_cli.checks import examine
from lattreg_cli.colour import delta_e76
from lattreg_cli.cube import quasi_random_rgb
from sample_data.mistakes import as_measured, lifted
from sample_data.printer import SimulatedPrinter

PRINTER = SimulatedPrinter()
PAPER = np.array(PRINTER.paper)
# White comes first and black second. The last two are the palest tints.
RGB = np.vstack(
    [np.indices((2, 2, 2)).reshape(3, -1).T[[7, *range(7)]], quasi_random_rgb(140), [[1, 1, 0.9], [1, 0.96, 0.96]]]
)


def examined(change, row=0, rgb=RGB):
    lab = PRINTER.lab(rgb)
    lab[row] += change
    return examine(as_measured(rgb, lab))


def outcomes(examination):
    return [(finding.kind, finding.severity) for finding in examination.findings]


def test_a_true_white_is_kept_however_far_the_driver_jumps_to_it():
    """Dye-subs lay a dull, yellowish first step on everything but bare paper."""
    examination = examined(RGB[1:].mean(axis=1, keepdims=True) ** 4 * [-8, 0, 8], row=slice(1, None))
    assert examination.findings == () and delta_e76(examination.model.paper, PAPER) < 1


def test_a_doubtful_white_is_kept_with_a_warning():
    examination = examined([-1, 0, 9])
    assert outcomes(examination) == [("misread", "warning")] and "It was kept" in examination.findings[0].seen
    assert len(examination.screening.patches) == len(RGB)


def test_the_step_that_a_doubtful_white_puts_in_the_tables_is_not_a_second_warning():
    lab = PRINTER.lab(RGB)
    lab[0] += [-3, 1, 10]
    assert [finding.kind for finding in make_profile(RGB, lab, grid=17).findings] == ["misread"]


def test_a_white_that_is_darker_than_the_tints_is_estimated_with_a_warning():
    examination = examined([-8, 0, 3])
    assert outcomes(examination) == [("misread", "corrected"), ("misread", "warning")]
    assert "paper white is only an estimate" in examination.findings[1].seen
    assert delta_e76(examination.model.paper, PAPER) < 2


@pytest.mark.parametrize("stained", [0, 60])
def test_of_two_whites_the_stained_one_is_left_out(stained):
    examination = examined([-1.5, 0, 5], stained, np.vstack([RGB[:60], [1, 1, 1]]))
    assert outcomes(examination) == [("misread", "corrected")] and examination.findings[0].indices == (stained,)
    assert delta_e76(examination.model.paper, PAPER) < 1


def test_a_pale_black_is_kept_with_a_warning_and_an_impossible_one_is_not():
    pale, impossible = examined([14, 0, 0], row=1), examined([45, 30, 0], row=1)
    assert outcomes(pale) == [("misread", "warning")] and len(pale.screening.patches) == len(RGB)
    assert "black is only an estimate" in impossible.findings[-1].seen and impossible.model.black[0] < 12


def test_the_only_white_on_a_corrected_strip_is_an_estimate_with_a_warning():
    rgb = np.random.default_rng(0).permutation(RGB[1:])
    rgb[30] = 1
    examination = examine(as_measured(rgb, lifted(PRINTER.lab, rgb, 0.2 * (np.arange(len(rgb)) // 20 == 1))))
    assert ("uneven", "warning") in outcomes(examination) and "only an estimate" in examination.findings[0].seen
