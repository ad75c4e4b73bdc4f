"""What a new build takes over from an earlier profile, which is given as its readings or as its base."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile, parse_profile
from lattreg_cli.packing import BINARY_TYPE
from lattreg_cli.profiling.settings import ProfileSettings, embedded_settings
from lattreg_cli.transform.spaces import RGB_SPACES, built_in, plain_name

_SOURCE_GAMUT_TAG = "ltsg"
# The settings that an update takes from its base, as a summary names them. Accepted findings were those of another
# print, and the published method makes no use of a base, so neither is among them.
_OF_ANY_PAPER = {
    "icc_version": "the ICC version",
    "grid": "the grid",
    "source_gamut": "the source gamut",
    "copyright": "the copyright",
    "printer": "the printer's name",
    "shop": "the shop's name",
}
_OF_SAME_PAPER = {"media": "the media", "notes": "the notes"}


def carried_settings(earlier: Profile | None, given: Mapping[str, Any]) -> ProfileSettings:
    """The settings that are given; for the rest, the earlier profile's or the defaults."""
    stored = (earlier and embedded_settings(earlier)) or ProfileSettings()
    if given.get("method", stored.method) != stored.method:
        stored = replace(stored, grid=None)  # each method has a default of its own
    return replace(stored, **given)


def settings_from_base(
    base: Profile, settings: ProfileSettings, given: Collection[str], is_same_paper: bool
) -> tuple[ProfileSettings, list[str]]:
    """`settings` with the base's in place of those that were not `given`, and the names of those that changed."""
    stored = embedded_settings(base) or ProfileSettings()
    if stored.method != settings.method or stored.grid == replace(stored, grid=None).nodes_per_axis:
        stored = replace(stored, grid=None)
    if "source_gamut" not in given and stored.source_gamut and not carried_source_gamut(base, stored.source_gamut):
        stored = replace(stored, source_gamut=None)
    labels = _OF_ANY_PAPER | (_OF_SAME_PAPER if is_same_paper else {})
    changed = [name for name in labels if name not in given and getattr(stored, name) != getattr(settings, name)]
    return replace(settings, **{name: getattr(stored, name) for name in changed}), [labels[name] for name in changed]


def source_gamut_tags(source_gamut: Profile | None) -> dict[str, bytes]:
    return {_SOURCE_GAMUT_TAG: BINARY_TYPE + source_gamut.data} if source_gamut else {}


def carried_source_gamut(earlier: Profile, name: str) -> Profile | None:
    """The source gamut that the earlier profile holds or, if it holds only the name, the working space of that name."""
    if _SOURCE_GAMUT_TAG in earlier.tags:
        try:
            return parse_profile(earlier.tags[_SOURCE_GAMUT_TAG].removeprefix(BINARY_TYPE), earlier.name)
        except InputError as error:
            problem = "has a damaged source gamut; give --source-gamut, or copy or build the profile again"
            raise InputError(problem, earlier.name) from error
    spaces = [space for space in RGB_SPACES if plain_name(name).startswith(plain_name(space))]
    return built_in(spaces[0]) if spaces else None
