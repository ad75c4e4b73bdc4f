"""Patches made from arrays, and the methods that keep Lab and spectra in step."""

from dataclasses import replace

import numpy as np
import pytest

from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.measurements.spectra import Spectra

RGB = np.vstack([quasi_random_rgb(59), [1, 1, 1]])
LAB = np.column_stack([10 + 85 * RGB @ [0.3, 0.6, 0.1], 60 * (RGB[:, :2] - RGB[:, 1:])])


@pytest.mark.parametrize("scale", [1, 100, 255, 65535])
def test_arrays_are_read_on_any_scale(scale):
    patches = Patches.from_arrays((RGB * scale).tolist(), LAB)
    assert patches.rgb == pytest.approx(RGB) and (patches.lab == LAB).all()


@pytest.mark.parametrize(
    ("rgb", "lab", "message"),
    [
        (RGB.T, LAB.T, "shape"),
        (RGB[1:], LAB, "shape"),
        (RGB[:0], LAB[:0], "shape"),
        ("red", LAB, "arrays of numbers"),
        (RGB, np.where(np.arange(60)[:, None] == 6, np.nan, LAB), "line 7: L. is 'nan'"),
        (RGB, LAB * [2.55, 1, 1], "impossible"),
        (-RGB, LAB, "impossible"),
    ],
)
def test_bad_arrays_are_refused(rgb, lab, message):
    with pytest.raises(InputError, match=message):
        Patches.from_arrays(rgb, lab)


def test_spectra_move_with_their_lab():
    patches = replace(Patches.from_arrays(RGB, LAB), spectra=Spectra(np.arange(3.0), {"M0": LAB, "M2": -LAB}))
    order = np.arange(60)[::-1]
    moved = patches.reordered(order)
    assert (moved.rgb == patches.rgb).all() and (moved.ids, moved.origins) == (patches.ids, patches.origins)
    assert (moved.lab == LAB[order]).all()
    for result in (moved, moved.take([5, 2, 2])):
        assert (result.spectra.reflectance["M0"] == result.lab).all()
        assert (result.spectra.reflectance["M2"] == -result.lab).all()
