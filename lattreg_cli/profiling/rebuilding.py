"""What a new build takes over from an earlier profile that is given as its readings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lattreg_cli.icc.container import Profile, parse_profile
from lattreg_cli.packing import BINARY_TYPE
from lattreg_cli.profiling.settings import ProfileSettings, embedded_settings
from lattreg_cli.transform.spaces import RGB_SPACES, built_in, plain_name

_SOURCE_GAMUT_TAG = "ltsg"


def carried_settings(earlier: Profile | None, given: Mapping[str, Any]) -> ProfileSettings:
    """The settings that are given; for the rest, the earlier profile's or the defaults."""
    stored = (earlier and embedded_settings(earlier)) or ProfileSettings()
    if given.get("method", stored.method) != stored.method:
        stored = replace(stored, grid=None)  # each method has a default of its own
    return replace(stored, **given)


def source_gamut_tags(source_gamut: Profile | None) -> dict[str, bytes]:
    return {_SOURCE_GAMUT_TAG: BINARY_TYPE + source_gamut.data} if source_gamut else {}


def carried_source_gamut(earlier: Profile, name: str) -> Profile | None:
    """The source gamut that the earlier profile holds or, if it holds only the name, the working space of that name."""
    if _SOURCE_GAMUT_TAG in earlier.tags:
        return parse_profile(earlier.tags[_SOURCE_GAMUT_TAG].removeprefix(BINARY_TYPE), earlier.name)
    spaces = [space for space in RGB_SPACES if plain_name(name).startswith(plain_name(space))]
    return built_in(spaces[0]) if spaces else None
