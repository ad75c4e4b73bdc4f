"""How far a paper's optical brighteners glow, and what the patches would measure with more or less UV.

A brightener absorbs ultraviolet and gives out blue, which an instrument counts as reflectance. The glow is in
proportion to the UV, so readings at two UV shares give those at any other. From one condition it must be estimated.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.measurements.spectra import WAVELENGTHS

# The UV share of each measurement condition. M0 is a tungsten lamp, whose 340-390 nm, relative to its blue, is about
# 0.7 of D50's. An instrument that states no condition most often has such a lamp.
UV_SHARES: dict[str | None, float] = {"M2": 0.0, "M3": 0.0, "M0": 0.7, None: 0.7, "M1": 1.0}

# What a stilbene brightener gives out, relative to 440 nm: M0 less M2 on bare inkjet paper.
_EMISSION = np.interp(
    WAVELENGTHS,
    [380, 390, 400, 410, 420, 430, 440, 450, 460, 470, 480, 490, 500, 510, 520, 540],
    [0, 0.1, 0.35, 0.8, 1.2, 1.08, 1, 0.71, 0.48, 0.33, 0.195, 0.1, 0.057, 0.035, 0.02, 0],
)
_REABSORPTION = 4  # below the peak, the glow falls with this power of the paper's own reflectance
_LEAST_REFLECTANCE = 1e-3  # of the paper's reflectance
_NEAR_PAPER = 0.97  # of the lightest patch's mean reflectance


def _between(first: float, last: float) -> Mask:
    return (WAVELENGTHS >= first) & (WAVELENGTHS <= last)


_PEAK, _PAST_GLOW, _RED, _VISIBLE = _between(440, 450), _between(480, 500), _between(610, 630), _between(420, 700)


@dataclass(frozen=True)
class FluorescenceModel:
    """The estimate's tuned numbers, which `benchmarks.brighteners` fits with each paper held out in turn."""

    plain_paper: float = 0.992  # reflectance at 440-450 nm over 480-500 nm, for a paper without a brightener
    gain: float = 1.3  # the glow over the blue excess that shows, since a brightener also absorbs some blue
    through_ink: float = 1.17  # the glow under ink falls with this power of the ink's reflectance, relative to paper
    through_cyan: float = 0.24  # and with this power of that in the red, since cyan inks absorb UV strongly

    def glow(self, reflectance: Array, paper: Array) -> Array:
        """The part of (n, WAVELENGTHS) reflectance that is fluorescence, given the bare paper's reflectance."""
        strength = self.gain * max(self._blue_excess(paper) / self._blue_excess(_EMISSION), 0)
        paper = paper.clip(_LEAST_REFLECTANCE)
        below_peak = WAVELENGTHS < WAVELENGTHS[_PEAK][0]
        escaping = np.where(below_peak, (paper / paper[_PEAK][0]).clip(max=1), 1)
        ink = (reflectance / paper).clip(_LEAST_REFLECTANCE, 1)
        cyan = ink[:, _RED].mean(axis=1, keepdims=True)
        return strength * _EMISSION * escaping**_REABSORPTION * ink**self.through_ink * cyan**self.through_cyan

    def _blue_excess(self, spectrum: Array) -> float:
        """How much more a spectrum has at the emission's peak than a paper without a brightener would."""
        return float(spectrum[_PEAK].mean() - self.plain_paper * spectrum[_PAST_GLOW].mean())


def paper_reflectance(reflectance: Array, is_white: Mask) -> Array:
    """The white patches' spectrum. If they were misread or stained, the lightest patch stands in for them."""
    lightness = reflectance[:, _VISIBLE].mean(axis=1)
    sound = is_white & (lightness >= _NEAR_PAPER * lightness.max())
    return np.median(reflectance[sound], axis=0) if sound.any() else reflectance[lightness.argmax()]


def at_share(known: Mapping[float, Array], uv: float) -> Array:
    """Reflectance or XYZ at a UV share, from its values at that share or at two or more others."""
    if uv in known:
        return known[uv]
    shares = [0.0, 1.0] if {0.0, 1.0} <= set(known) else sorted(known)  # only these two shares are exact
    low, high = shares[:2] if uv < shares[1] else shares[-2:]
    return known[low] + (known[high] - known[low]) * (uv - low) / (high - low)
