"""Tables for printers with plateaus, folds and weak inks."""

import numpy as np
import pytest

from benchmarks.profiles import ripple
from lattreg_cli.colour import delta_e76
from lattreg_cli.transform.cms import convert, from_lab, to_lab
from lattreg_cli.transform.spaces import built_in
from tests.profiling.printers import blocked, built_for, half_magenta, no_cyan, pooling, vivid

GRAYS = np.linspace([0, 0, 0], [1, 1, 1], 257)


@pytest.mark.parametrize("printer", [vivid, blocked])
def test_device_values_do_not_wander_over_a_plateau(printer):
    profile = built_for(printer).profile
    assert ripple(profile) < 2
    wanted = printer(np.random.default_rng(1).random((1000, 3)))
    assert delta_e76(printer(from_lab(wanted, profile, "absolute")), wanted).mean() < 1


@pytest.mark.parametrize("intent", ["perceptual", "relative", "saturation"])
@pytest.mark.parametrize("printer", [vivid, blocked, pooling, half_magenta, no_cyan])
def test_a_gray_ramp_rises_without_a_jump(printer, intent):
    profile = built_for(printer).profile
    printed = to_lab(convert(GRAYS, built_in("sRGB"), profile, intent, True).clip(0, 1), profile)
    assert np.diff(printed[:, 0]).min() > -0.02
    assert delta_e76(printed[1:], printed[:-1]).max() < 2.5  # from there, the check of the tables warns
    assert np.diff(printed[::8, 0]).min() > (0 if printer is no_cyan else 0.3)


def test_perceptual_black_is_the_darkest_gray_and_not_full_ink():
    inks = convert(GRAYS, built_in("sRGB"), built_for(pooling).profile, "perceptual").clip(0, 1)
    lightness = pooling(inks)[:, 0]
    assert lightness[0] < pooling(GRAYS)[:, 0].min() + 0.5 < pooling(GRAYS)[0, 0] - 2
    assert (np.maximum.accumulate(lightness) - lightness).max() < 0.15
