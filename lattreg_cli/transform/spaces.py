"""Profiles of the common working spaces, the same to the byte on every run."""

import os
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import imagecodecs
import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile, assemble_profile, parse_profile, read_profile
from lattreg_cli.icc.tags import encode_description

# The x, y of white, red, green and blue.
SRGB_CHROMATICITIES = np.array([[0.3127, 0.3290], [0.64, 0.33], [0.30, 0.60], [0.15, 0.06]])
_P3_CHROMATICITIES = np.array([[0.3127, 0.3290], [0.680, 0.320], [0.265, 0.690], [0.150, 0.060]])
PROPHOTO_CHROMATICITIES = np.array([[0.3457, 0.3585], [0.7347, 0.2653], [0.1596, 0.8404], [0.0366, 0.0001]])
_LITTLE_CMS = {"Lab": "lab4", "Lab v2": "lab2", "sRGB": "srgb", "Adobe RGB": "adobergb"}
_MATRIX = {"Display P3": (_P3_CHROMATICITIES, None), "ProPhoto RGB": (PROPHOTO_CHROMATICITIES, 1.8)}
RGB_SPACES = ("sRGB", "Adobe RGB", *_MATRIX)
SourceLike = str | os.PathLike[str] | Profile
_FIXED_DATE = datetime(2000, 1, 1, tzinfo=UTC)  # LittleCMS stamps its profiles with the current time


@cache
def built_in(name: str) -> Profile:
    """The profile of "Lab", "Lab v2" or one of RGB_SPACES."""
    if name in _MATRIX:
        return matrix_profile(name, *_MATRIX[name])
    return described(parse_profile(imagecodecs.cms_profile(_LITTLE_CMS[name])), name)


def matrix_profile(name: str, chromaticities: Array, gamma: float | None) -> Profile:
    """An RGB space with a power curve or, without `gamma`, with sRGB's."""
    white, *primaries = ([x, y, 1.0] for x, y in chromaticities.tolist())
    data = imagecodecs.cms_profile("rgb", whitepoint=white, primaries=np.ravel(primaries).tolist(), gamma=gamma or 1.0)
    curves = {} if gamma else dict.fromkeys(("rTRC", "gTRC", "bTRC"), built_in("sRGB").tags["rTRC"])
    return described(with_tags(parse_profile(data), curves), name)


def described(profile: Profile, name: str) -> Profile:
    return with_tags(profile, {"desc": encode_description(name, profile.version)}, name)


def with_tags(profile: Profile, tags: dict[str, bytes], name: str | None = None) -> Profile:
    """A copy of the profile with these tags replaced."""
    header = (profile.device_class, profile.colour_space, profile.connection_space)
    kept = profile.tags | ({"arts": profile.cone_space} if profile.cone_space else {})
    data = assemble_profile(kept | tags, 4 if profile.version >= 4 else 2, _FIXED_DATE, *header)
    return parse_profile(data, name or profile.name)


def plain_name(name: str) -> str:
    """A colour space's name without its spaces, punctuation and capitals."""
    return "".join(filter(str.isalnum, name)).lower()


def source_profile(given: SourceLike) -> Profile:
    """A profile file or, where there is no such file, one of RGB_SPACES in any spelling: "adobe-rgb", "ProPhoto"."""
    if isinstance(given, Profile):
        return given
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"expected the name or the path of a colour space, but was given a {type(given).__name__}")
    path = Path(given)
    if path.exists() and not path.is_dir():  # a folder of pictures may well be called sRGB
        return read_profile(path)
    wanted = plain_name(str(path))
    for name in RGB_SPACES:
        if plain_name(name) in (wanted, wanted + "rgb", "display" + wanted):
            return built_in(name)
    raise InputError(f"no such file; give an ICC profile, or one of {', '.join(RGB_SPACES)}", path)


def files_of(*profiles: Profile) -> list[Path]:
    """The files that these profiles were read from. A built-in space, or a profile not yet saved, has none."""
    return [Path(profile.name) for profile in profiles if os.path.isfile(profile.name)]  # noqa: PTH113 (never raises)
