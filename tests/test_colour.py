import numpy as np
import pytest
from hypothesis import given, strategies as st

from lattreg_cli.colour import D50, lab_to_xyz, lift_black, to_absolute, to_relative, xyz_to_lab
from lattreg_cli.profiling.hue_space import from_hue_space, to_hue_space
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import built_in

labs = st.tuples(st.floats(0, 100), st.floats(-128, 128), st.floats(-128, 128)).map(np.array)


@pytest.mark.parametrize("y, lightness", [(1, 100), (0.184187, 50), (0.008856, 8), (0.0034731, 3.137), (0, 0)])
def test_published_lightnesses(y, lightness):
    assert xyz_to_lab(y * D50) == pytest.approx([lightness, 0, 0], abs=1e-3)


@given(labs)
def test_conversions_undo_one_another(lab):
    paper = np.array([94.0, 1.0, -4.0])
    assert xyz_to_lab(lab_to_xyz(lab)) == pytest.approx(lab, abs=1e-8)
    assert to_absolute(to_relative(lab, paper), paper) == pytest.approx(lab, abs=1e-8)
    assert from_hue_space(to_hue_space(lab)) == pytest.approx(lab, abs=1e-8)
    assert lift_black(lift_black(lab, 3, 20), 20, 3) == pytest.approx(lab, abs=1e-8)


def test_lifting_black_keeps_white():
    lifted = lift_black(np.array([[0.0, 0, 0], [100, 0, 0]]), 0, 17)
    assert lifted == pytest.approx(np.array([[17, 0, 0], [100, 0, 0]]), abs=1e-9)


def test_srgb_primaries_have_their_oklab_hues():
    _, a, b = to_hue_space(to_lab(np.eye(3), built_in("sRGB"))).T
    assert np.degrees(np.arctan2(b, a)) % 360 == pytest.approx([29.23, 142.50, 264.05], abs=0.1)
