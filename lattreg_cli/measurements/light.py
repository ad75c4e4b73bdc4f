"""The light that a print is seen in, and the colours of spectra under it."""

import difflib
import re
from dataclasses import dataclass, field, replace

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import D50, lab_to_xyz, xyz_to_lab
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.spectra import STEP, WAVELENGTHS, colour_science, resampled, spectra_to_lab

LIGHT_WAVELENGTHS = np.arange(340.0, WAVELENGTHS[-1] + 1, STEP)  # from the ultraviolet that excites brighteners
TEMPERATURE_LIMITS = 1_500, 25_000  # K: from a candle to the end of the CIE's daylight series
_COOLEST_GLOWING = 5_000  # K: as in CIE 13.3, a temperature below this means a black body, and any other daylight
_ULTRAVIOLET = LIGHT_WAVELENGTHS <= 385
_BLUE = (LIGHT_WAVELENGTHS >= 430) & (LIGHT_WAVELENGTHS <= 480)
# Ultraviolet power over blue. It is 0.28 for D50, from 0.06 for the CIE's fluorescent lamps, and under 0.01 for LEDs.
_LEAST_ULTRAVIOLET = 0.025
_TEMPERATURE = re.compile(r"(?i)(\d{1,3}[ ,.]\d{3}|\d{3,6}) ?°?(?:k|kelvin)?")


@dataclass(frozen=True)
class Light:
    name: str = "D50"  # a CIE illuminant as colour-science names it, a temperature such as "3000K", or a file's name
    measured: tuple[float, ...] = field(default=(), repr=False)  # a file's spectrum, at LIGHT_WAVELENGTHS
    uv: float | None = None  # how far brighteners glow, from 0 (M2) to 1 (M1); None leaves them as they were measured

    @property
    def lamp(self) -> "Light":
        """The light apart from its UV share."""
        return replace(self, uv=None)

    @property
    def is_d50(self) -> bool:
        return self.lamp == Light()

    @property
    def has_uv(self) -> bool:
        if self.is_d50:
            return True
        power = self.power()
        return bool(power[_ULTRAVIOLET].mean() > _LEAST_ULTRAVIOLET * power[_BLUE].mean())

    def power(self) -> Array:
        """The spectrum at LIGHT_WAVELENGTHS, in any unit."""
        if self.measured:
            return np.array(self.measured)
        colour, name = colour_science(), named_light(self.name).name
        if not _TEMPERATURE.fullmatch(name):
            spectrum = colour.SDS_ILLUMINANTS[name]
        elif (kelvin := int(name[:-1])) < _COOLEST_GLOWING:
            spectrum = colour.sd_blackbody(kelvin, colour.SpectralShape(*LIGHT_WAVELENGTHS[[0, -1]], STEP))
        else:
            spectrum = colour.sd_CIE_illuminant_D_series(colour.temperature.CCT_to_xy_CIE_D(kelvin))
        return np.interp(LIGHT_WAVELENGTHS, spectrum.wavelengths, spectrum.values)

    def weights(self) -> Array:
        """(WAVELENGTHS, 3): the light's power times the CIE 1931 observer, scaled so that white has Y = 1."""
        observer = colour_science().MSDS_CMFS["CIE 1931 2 Degree Standard Observer"][WAVELENGTHS]
        weights = self.power()[-len(WAVELENGTHS) :, None] * observer
        return weights / weights[:, 1].sum()

    def adaptation(self) -> Array:
        """The Bradford matrix from the light's white to D50, which is what a profile's `chad` tag holds."""
        white = self.weights().sum(axis=0)
        return colour_science().adaptation.matrix_chromatic_adaptation_VonKries(white, D50, "Bradford")

    def unadapted(self, lab: Array) -> Array:
        """Adapted Lab, as it measures under this light with D50 as its white. ArgyllCMS's profiles hold that."""
        return lab if self.is_d50 else xyz_to_lab(lab_to_xyz(lab) @ np.linalg.inv(self.adaptation()).T)

    def lab(self, bands: Array, reflectance: Array) -> Array:
        """(n, 3) Lab of (n, bands) reflectance under this light, adapted to D50 (ICC.1 Annex E)."""
        if self.is_d50:
            return spectra_to_lab(bands, reflectance)
        return xyz_to_lab(resampled(bands, reflectance) @ self.weights() @ self.adaptation().T)


def named_light(typed: str) -> Light:
    """A CIE illuminant or a colour temperature, however it was typed: d65, F11, TL84, led-b3, 3000K."""

    def key(name: str) -> str:
        plain = re.sub(r"[\s_-]", "", name.upper())
        return {"TL84": "FL11", "CWF": "FL2"}.get(plain, re.sub(r"^F(?=\d)", "FL", plain))

    if key(typed) == "D50":
        return Light()
    if temperature := _TEMPERATURE.fullmatch(typed.strip()):
        kelvin, (lowest, highest) = int(re.sub(r"\D", "", temperature[1])), TEMPERATURE_LIMITS
        if not lowest <= kelvin <= highest:
            raise InputError(f"--illuminant is {kelvin}K; give a colour temperature from {lowest}K to {highest}K")
        return Light(f"{kelvin}K")
    names = {key(name): name for name in colour_science().SDS_ILLUMINANTS}
    if key(typed) not in names:
        near = "".join(f"did you mean {names[name]}? " for name in difflib.get_close_matches(key(typed), names, n=1))
        raise InputError(
            f"unknown illuminant {typed!r}, and no file has that name; {near}--illuminant takes a CIE name (D50, D65, "
            "A, F1 to F12, LED-B1 to LED-B5), a colour temperature such as 3000K, or a spectrum in an .sp or CSV file"
        )
    return Light(names[key(typed)])
