"""The light that a printer profile was built for.

The ICC has such a profile adapt its colours to D50 and record that in `chad`, as lattreg does. ArgyllCMS's
`colprof -i` does neither: `wtpt` holds the paper as it measures under that light, and nothing names the light.
"""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76, lab_to_xyz, xyz_to_lab
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.icc.tags import decode_numbers, encode_matrix, encode_xyz
from lattreg_cli.measurements import Patches, embedded_measurements
from lattreg_cli.measurements.light import Light
from lattreg_cli.measurements.relighting import relit, renoted
from lattreg_cli.transform.spaces import with_tags

_COLPROF_LIGHTS = ("A", "C", "D65", "FL5", "FL8", "FL10")  # those that `colprof -i` has names for, besides D50
_SAME_PAPER = 1.0  # ΔE76 between `wtpt` and the paper's reading under the light that the profile was built for


@dataclass(frozen=True)
class LitProfile:
    """A profile whose absolute colours are adapted to D50, so that they can be set against lattreg's readings."""

    profile: Profile
    training: Patches | None  # the readings inside it, under its light
    unadapted_light: Light = field(default_factory=Light)  # not D50 if the profile came without the adaptation

    def adapted(self, lab: Array) -> Array:
        """Absolute Lab of the profile as it came, as that of `profile`."""
        if self.unadapted_light.is_d50:
            return lab
        return xyz_to_lab(lab_to_xyz(lab) @ self.unadapted_light.adaptation().T)


def in_its_light(profile: Profile, lamp: Light | None = None, readings: Patches | None = None) -> LitProfile:
    """Find the light from the paper's white, by the spectra inside the profile or else by those of `readings`.

    `lamp` is the light that the user named, which may be one that colprof was given as a file.
    """
    training = None
    with suppress(InputError):
        training = embedded_measurements(profile)
    white = decode_numbers(profile.tags.get("wtpt", b""), 3)
    sample = next((each for each in (training, readings) if each and each.spectra and each.is_white.any()), None)
    if "chad" in profile.tags or white is None or sample is None:
        return LitProfile(profile, training)
    light = _light_of_white(white, sample, lamp)
    if light is None:
        return LitProfile(profile, training)

    adaptation = light.adaptation()
    adapted = with_tags(profile, {"wtpt": encode_xyz(adaptation @ white), "chad": encode_matrix(adaptation)})
    if training and training.spectra:
        training = renoted(relit(training, light, training.condition, training.spectra, []), training)
    else:
        training = None  # its colours are for D50, and cannot be worked out for the profile's light
    return LitProfile(adapted, training, light)


def _light_of_white(white: Array, sample: Patches, lamp: Light | None) -> Light | None:
    """The light other than D50 under which the sample's paper has the XYZ `white`, if there is one."""
    assert sample.spectra
    bands, reflectance = sample.spectra.bands, sample.spectra.reflectance[sample.condition][sample.is_white]

    def distance(light: Light) -> float:
        paper = light.unadapted(np.median(light.lab(bands, reflectance), axis=0))
        return float(delta_e76(paper, xyz_to_lab(white)))

    under_d50 = distance(Light())
    if under_d50 < _SAME_PAPER:  # the usual case, which need not wait for colour-science
        return None
    # A light that the user names need only be the likelier one, since colprof may also have allowed for brighteners.
    if lamp and distance(lamp) < under_d50 / 2:
        return lamp
    nearest = min(map(Light, _COLPROF_LIGHTS), key=distance)
    return nearest if distance(nearest) < min(_SAME_PAPER, under_d50 / 2) else None
