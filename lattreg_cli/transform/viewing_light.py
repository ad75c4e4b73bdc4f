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
from lattreg_cli.measurements.relighting import under_light, with_lighting_notes
from lattreg_cli.transform.spaces import with_tags

_COLPROF_LIGHTS = ("A", "C", "D65", "FL5", "FL8", "FL10")  # those that `colprof -i` has names for, besides D50
_SAME_PAPER = 1.0  # ΔE76 between `wtpt` and the paper's reading under the light that the profile was built for
_MUCH_NEARER = 0.4  # another light must leave at most this share of the gap that D50 leaves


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


def in_its_light(profile: Profile, lamp: Light | None = None) -> LitProfile:
    """`lamp` is the light that the user named, which may be one that colprof was given as a file."""
    training = None
    with suppress(InputError):
        training = embedded_measurements(profile)
    white = decode_numbers(profile.tags.get("wtpt", b""), 3)
    if "chad" in profile.tags or white is None:
        return LitProfile(profile, training)
    light = _light_by_readings(white, training, lamp) if training else _light_by_tint(white, lamp)
    if light is None:
        return LitProfile(profile, training)

    adaptation = light.adaptation()
    adapted = with_tags(profile, {"wtpt": encode_xyz(adaptation @ white), "chad": encode_matrix(adaptation)})
    if training:
        training = with_lighting_notes(under_light(training, light, training.condition, training.spectra, []), training)
    return LitProfile(adapted, training, light)


def _light_by_readings(white: Array, training: Patches, lamp: Light | None) -> Light | None:
    """The light other than D50 under which the paper that was measured has the XYZ `white`, if there is one."""
    if not (training.spectra and training.is_white.any()):  # without spectra, colprof cannot change the light
        return None
    bands = training.spectra.bands
    reflectance = training.spectra.reflectance[training.condition][training.is_white]

    def distance(light: Light) -> float:
        paper = light.unadapted(np.median(light.lab(bands, reflectance), axis=0))
        return float(delta_e76(paper, xyz_to_lab(white)))

    under_d50 = distance(Light())
    if under_d50 < _SAME_PAPER:  # the usual case, which need not wait for colour-science
        return None
    # A light that the user names need not match exactly, since colprof may also have allowed for brighteners.
    if lamp and distance(lamp) < _MUCH_NEARER * under_d50:
        return lamp
    nearest = min(map(Light, _COLPROF_LIGHTS), key=distance)
    return nearest if distance(nearest) < min(_SAME_PAPER, _MUCH_NEARER * under_d50) else None


def _light_by_tint(white: Array, lamp: Light | None) -> Light | None:
    """The lamp, if the XYZ `white` has its tint. This is all there is to go by in a profile that holds no readings."""
    if lamp is None or lamp.is_d50:
        return None
    paper = xyz_to_lab(white)
    neutral = paper * [1, 0, 0]
    is_lit_by_lamp = delta_e76(paper, lamp.unadapted(neutral)) < _MUCH_NEARER * delta_e76(paper, neutral)
    return lamp if is_lit_by_lamp else None
