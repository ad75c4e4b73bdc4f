"""Reflectance spectra to Lab (CIE 15), for D50 or another viewing light."""

import difflib
import re
import warnings
from functools import cache
from importlib import resources
from types import ModuleType

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.color import D50, xyz_to_lab
from lattreg_cli.errors import InputError

WAVELENGTHS = np.arange(380.0, 781.0, 5.0)  # CIE 15's grid for summation, in nm
LATEST_START, EARLIEST_END, WIDEST_STEP = 420, 680, 20  # nm; less than this leaves out colour that the eye sees


def covers_visible(bands: Array) -> bool:
    steps = np.diff(bands)
    return len(bands) > 1 and bands[0] <= LATEST_START and bands[-1] >= EARLIEST_END and steps.max() <= WIDEST_STEP


def spectra_to_lab(bands: Array, reflectance: Array, illuminant: str = "D50") -> Array:
    """(n, 3) Lab from (n, bands) reflectance on 0-1. Under another light, it is adapted to D50 (ICC.1 Annex E)."""
    from scipy.interpolate import make_interp_spline

    # CIE 15 repeats the end values where a spectrum stops short. An ink's absorption edge is smoother in the square
    # root, which with the high degree keeps 20 nm bands within 0.1 ΔE76 of finer ones.
    resample = make_interp_spline(bands, np.eye(len(bands)), k=5)(WAVELENGTHS.clip(bands[0], bands[-1]))
    resampled = (np.sqrt(reflectance.clip(0)) @ resample.T) ** 2
    if illuminant == "D50":
        weights = stored_d50_weights()
        return xyz_to_lab(resampled @ weights, weights.sum(axis=0))
    return xyz_to_lab(resampled @ tristimulus_weights(illuminant) @ adaptation_to_d50(illuminant).T)


@cache
def stored_d50_weights() -> Array:
    """`tristimulus_weights("D50")`, kept in a file because importing colour-science takes over a second."""
    text = resources.files(__package__).joinpath("d50_weights.csv").read_text("ascii")
    return np.loadtxt(text.splitlines(), delimiter=",")[:, 1:]


def tristimulus_weights(illuminant: str) -> Array:
    """(wavelengths, 3): the light's power times the CIE 1931 observer, scaled so that white has Y = 1."""
    colour = colour_science()
    light = colour.SDS_ILLUMINANTS[illuminant]
    observer = colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"][WAVELENGTHS]
    weights = np.interp(WAVELENGTHS, light.wavelengths, light.values)[:, None] * observer
    return weights / weights[:, 1].sum()


def adaptation_to_d50(illuminant: str) -> Array:
    """The Bradford matrix from the light's white to D50, which is what a profile's `chad` tag holds."""
    white = tristimulus_weights(illuminant).sum(axis=0)
    return colour_science().adaptation.matrix_chromatic_adaptation_VonKries(white, D50, "Bradford")


def illuminant_name(typed: str | None) -> str:
    """colour-science's name for an illuminant, however it was typed: d65, F11, TL84, led-b3."""

    def key(name: str) -> str:
        plain = re.sub(r"[\s_-]", "", name.upper())
        return {"TL84": "FL11", "CWF": "FL2"}.get(plain, re.sub(r"^F(?=\d)", "FL", plain))

    if typed is None or key(typed) == "D50":
        return "D50"
    names = {key(name): name for name in colour_science().SDS_ILLUMINANTS}
    if key(typed) not in names:
        near = "".join(f"did you mean {names[name]}? " for name in difflib.get_close_matches(key(typed), names, n=1))
        usual = "D50, D55, D65, D75, A, C, F1 to F12 and LED-B1 to LED-B5"
        raise InputError(f"unknown illuminant {typed!r}; {near}--illuminant takes CIE names such as {usual}")
    return names[key(typed)]


def colour_science() -> ModuleType:
    """The colour-science package, imported only when needed."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns of optional packages that are not needed here
        import colour
    return colour
