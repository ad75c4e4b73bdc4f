"""Single colours, through a printer profile."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np

from lattreg_cli.api.arguments import (
    Colours,
    Intent,
    PathLike,
    ProfileLike,
    as_list,
    is_path,
    one_of,
    printer_profile,
    public,
)
from lattreg_cli.errors import InputError
from lattreg_cli.inspection.matches import Match as Match, absolute_intent_note, match_colours, match_printer_rgb
from lattreg_cli.inspection.named_colours import NamedColour, is_typed_colour, read_colours, typed_colour
from lattreg_cli.inspection.tabulation import matches_as_text
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.spaces import SourceLike, source_profile

ColoursLike = PathLike | Iterable[PathLike] | Colours | Sequence[float]


@dataclass(frozen=True, repr=False)
class Lookup:
    """What `lookup` returns. Printing it gives the command's table, and `as_data` gives its JSON."""

    colours: list[Match]  # in the order given
    profile: str
    source: str
    intent: Intent
    bpc: bool
    reverse: bool
    notes: tuple[str, ...] = ()

    def as_data(self) -> dict[str, object]:
        return vars(self) | {"colours": [vars(match) for match in self.colours]}

    def __repr__(self) -> str:
        return f"<Lookup: {len(self.colours)} through {self.profile}, {self.intent}>"

    def __str__(self) -> str:
        how = f"{self.intent} with black point compensation" if self.bpc else self.intent
        white = "as an instrument reads it" if self.intent == "absolute" else "relative to the paper"
        return f"{self.profile}, {how}; Lab is {white}\n{matches_as_text(self.colours, self.source)}"


@dataclass(frozen=True)
class Lookups:
    """What `lookup_each` returns."""

    profiles: list[Lookup]  # in the order given

    @property
    def notes(self) -> list[str]:
        """Those of all the profiles, each one once."""
        return list(dict.fromkeys(note for each in self.profiles for note in each.notes))

    def as_data(self) -> dict[str, object]:
        return {"profiles": [each.as_data() for each in self.profiles]}

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.profiles))


@public
def lookup(
    colours: ColoursLike,
    profile: ProfileLike | None = None,
    *,
    source: SourceLike | None = None,
    intent: Intent = "relative",
    bpc: bool = True,
    reverse: bool = False,
) -> Lookup:
    """The printer RGB for each colour, how it will print, and whether it is in gamut.

    A colour is "#c8102e", "rgb:200,16,46", "lab:50,20,-30" or the path of a list of them. An (n, 3) array holds RGB on
    0-1. RGB is in `source`, which is sRGB by default. With `reverse`, it is the printer's own RGB.
    """
    printers = [] if profile is None else [profile]
    return lookup_each(colours, printers, source=source, intent=intent, bpc=bpc, reverse=reverse).profiles[0]


@public
def lookup_each(
    colours: ColoursLike,
    profiles: Iterable[ProfileLike],
    *,
    source: SourceLike | None = None,
    intent: Intent = "relative",
    bpc: bool = True,
    reverse: bool = False,
) -> Lookups:
    """`lookup` through each of several profiles. With none, it takes the only one in the current folder."""
    intent = one_of("intent", intent, get_args(Intent))
    bpc = bpc and intent != "absolute"
    space = source_profile(source or "sRGB")
    if space.colour_space != "RGB ":
        raise InputError("is not an RGB space; give the space that the colours' RGB values are in", space.name)
    named, list_notes = _named_colours(as_list(colours), wants_rgb=reverse)

    lookups = []
    for profile in as_list(profiles) or [None]:
        conversion = Conversion(space, printer_profile(profile), intent, bpc)
        matches = match_printer_rgb(named, conversion) if reverse else match_colours(named, conversion)
        notes = [*list_notes, *absolute_intent_note(named, matches, conversion)]
        lookups.append(Lookup(matches, conversion.printer.name, space.description, intent, bpc, reverse, tuple(notes)))
    return Lookups(lookups)


def _named_colours(given: list, wants_rgb: bool) -> tuple[list[NamedColour], list[str]]:
    """The colours, and notes on the files that listed them."""
    if not given:
        raise InputError("no colour was given; name one, such as '#c8102e'")
    if not all(map(is_path, given)):
        return _from_array(given), []
    colours: list[NamedColour] = []
    notes: list[str] = []
    for item in given:
        if isinstance(item, str) and is_typed_colour(item) and not os.path.isfile(item):  # noqa: PTH113 (never raises)
            colours.append(typed_colour(item))
        else:
            listed, remarks = read_colours(Path(item), wants_rgb)
            colours += listed
            notes += remarks
    return colours, notes


def _from_array(given: list) -> list[NamedColour]:
    problem = "give colours as text, such as 'lab:50,20,-30', as paths, or as an (n, 3) array of RGB on 0-1"
    try:
        rgb = np.atleast_2d(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        raise InputError(problem) from None
    if rgb.shape[1:] != (3,) or not ((rgb >= 0) & (rgb <= 1)).all():
        raise InputError(problem)
    return [NamedColour(f"row {row}", "rgb", tuple(values)) for row, values in enumerate(rgb.tolist(), 1)]
