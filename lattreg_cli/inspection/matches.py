"""The printer RGB for single colours, and the colour that a printer RGB gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76, hex_codes
from lattreg_cli.errors import InputError
from lattreg_cli.inspection.named_colours import NamedColour
from lattreg_cli.transform.cms import convert, to_lab
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.spaces import built_in

MATCH_TOLERANCE = 1.0  # ΔE76; a good profile is no surer than this of where its gamut ends
Triple = tuple[float, ...]


@dataclass(frozen=True)
class Match:
    """RGB is on 0-255, unrounded. Lab has the paper as its white, unless the intent is absolute."""

    name: str
    rgb: Triple  # what is sent to the printer
    printed_lab: Triple
    absolute_lab: Triple  # the print as an instrument would read it
    printed_hex: str  # the nearest sRGB, for a screen
    in_gamut: bool = True
    lab: Triple | None = None  # the colour that was asked for
    delta_e: float | None = None  # ΔE76 from `lab` to `printed_lab`
    source_rgb: Triple | None = None  # in reverse only: the nearest colour of the source space


def match_colours(colours: Sequence[NamedColour], conversion: Conversion) -> list[Match]:
    """Each colour converted as `apply` would convert a pixel of it."""
    values = np.array([colour.values for colour in colours])
    is_lab = np.array([colour.space == "lab" for colour in colours])
    rgb, asked, shortfall = np.empty_like(values), np.empty_like(values), np.empty(len(values))
    for rows, source in ((is_lab, built_in("Lab")), (~is_lab, conversion.source)):
        if rows.any():
            each = replace(conversion, source=source)
            rgb[rows] = each.exact(values[rows])
            asked[rows] = to_lab(values[rows], source, each.colorimetric_intent)
            # Whether the colour itself can be printed, wherever the intent or black point compensation moves it.
            shortfall[rows] = replace(each, intent=each.colorimetric_intent, bpc=False).shortfall(values[rows])
    asked[is_lab] = values[is_lab]  # as typed, without the engine's rounding
    prints = _prints(colours, rgb, conversion)
    errors = delta_e76(asked, np.array([each.printed_lab for each in prints]))
    return [
        replace(each, in_gamut=bool(min(short, error) <= MATCH_TOLERANCE), lab=lab, delta_e=float(error))
        for each, short, lab, error in zip(prints, shortfall, _triples(asked), errors, strict=True)
    ]


def match_printer_rgb(colours: Sequence[NamedColour], conversion: Conversion) -> list[Match]:
    if named := next((colour.name for colour in colours if colour.space == "lab"), None):
        raise InputError(f"--reverse starts from printer RGB, but {named!r} is Lab; write it like rgb:200,16,46")
    rgb = np.array([colour.values for colour in colours])
    back = convert(rgb, conversion.printer, conversion.source, conversion.intent, conversion.bpc).clip(0, 1)
    both = zip(_prints(colours, rgb, conversion), _triples(255 * back), strict=True)
    return [replace(each, source_rgb=source_rgb) for each, source_rgb in both]


def _prints(colours: Sequence[NamedColour], rgb: Array, conversion: Conversion) -> list[Match]:
    printed, absolute = (to_lab(rgb, conversion.printer, each) for each in (conversion.colorimetric_intent, "absolute"))
    codes = hex_codes(conversion.appearance(rgb))
    names = [colour.name for colour in colours]
    return list(map(Match, names, _triples(255 * rgb), _triples(printed), _triples(absolute), codes))


def _triples(values: Array) -> list[Triple]:
    return list(map(tuple, values.tolist()))
