"""Reflectance spectra, and their colours under D50 (CIE 15)."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from types import ModuleType

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import xyz_to_lab

STEP = 5.0  # nm
WAVELENGTHS = np.arange(380.0, 781.0, STEP)  # CIE 15's grid for summation
LATEST_START, EARLIEST_END, WIDEST_STEP = 420, 680, 20  # nm; less than this leaves out colour that the eye sees


@dataclass(frozen=True)
class Spectra:
    """The reflectance of each patch, under every measurement condition that the files held."""

    bands: Array  # nm
    reflectance: Mapping[str | None, Array]  # (n, bands) on 0-1; the key is None where no condition is stated

    def take(self, rows: Sequence[int]) -> "Spectra":
        return Spectra(self.bands, {condition: values[list(rows)] for condition, values in self.reflectance.items()})

    def on_grid(self) -> "Spectra":
        """The same spectra at WAVELENGTHS."""
        return Spectra(WAVELENGTHS, {name: resampled(self.bands, values) for name, values in self.reflectance.items()})


def with_same_bands(several: Sequence[Spectra]) -> Sequence[Spectra]:
    alike = all(np.array_equal(spectra.bands, several[0].bands) for spectra in several)
    return several if alike else [spectra.on_grid() for spectra in several]


def covers_visible(bands: Array) -> bool:
    steps = np.diff(bands)
    return len(bands) > 1 and bands[0] <= LATEST_START and bands[-1] >= EARLIEST_END and steps.max() <= WIDEST_STEP


def resampled(bands: Array, reflectance: Array) -> Array:
    """(n, bands) reflectance at WAVELENGTHS. As in CIE 15, the end values repeat where a spectrum stops short."""
    from scipy.interpolate import make_interp_spline

    # An ink's absorption edge is smoother in the square root, which with the high degree keeps 20 nm bands within
    # 0.1 ΔE76 of finer ones.
    resample = make_interp_spline(bands, np.eye(len(bands)), k=5)(WAVELENGTHS.clip(bands[0], bands[-1]))
    return (np.sqrt(reflectance.clip(0)) @ resample.T) ** 2


def spectra_to_lab(bands: Array, reflectance: Array) -> Array:
    """(n, 3) D50 Lab from (n, bands) reflectance on 0-1."""
    weights = stored_d50_weights()
    return xyz_to_lab(resampled(bands, reflectance) @ weights, weights.sum(axis=0))


@cache
def stored_d50_weights() -> Array:
    """`Light("D50").weights()`, kept in a file because importing colour-science takes over a second."""
    text = resources.files(__package__).joinpath("d50_weights.csv").read_text("ascii")
    return np.loadtxt(text.splitlines(), delimiter=",")[:, 1:]


def colour_science() -> ModuleType:
    """The colour-science package, imported only when needed."""
    with warnings.catch_warnings(), np.printoptions():  # it changes how numpy prints, for the whole program
        warnings.simplefilter("ignore")  # it warns of optional packages that are not needed here
        import colour
    return colour
