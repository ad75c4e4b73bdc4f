"""The printer RGB for single colours, and the colour that a printer RGB gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76, hex_codes
from lattreg_cli.errors import InputError
from lattreg_cli.inspection.named_colours import NamedColour
from lattreg_cli.measurements.table import quoted
from lattreg_cli.transform.cms import convert, from_lab, to_lab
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
    rgb, asked = np.empty_like(values), np.empty_like(values)
    shortfalls = np.empty(len(values))
    for rows, source in ((is_lab, built_in("Lab")), (~is_lab, conversion.source)):
        if not rows.any():
            continue
        from_source = replace(conversion, source=source)
        rgb[rows] = from_source.exact(values[rows])
        asked[rows] = to_lab(values[rows], source, conversion.colorimetric_intent)
        # Whether the colour itself can be printed, wherever the intent or black point compensation moves it.
        colorimetric = replace(from_source, intent=conversion.colorimetric_intent, bpc=False)
        shortfalls[rows] = colorimetric.shortfall(values[rows])
    asked[is_lab] = values[is_lab]  # as typed, without the engine's rounding

    prints = _prints(colours, rgb, conversion)
    errors = delta_e76(asked, np.array([match.printed_lab for match in prints]))
    in_gamut = np.minimum(shortfalls, errors) <= MATCH_TOLERANCE
    return [
        replace(match, in_gamut=is_in, lab=lab, delta_e=error)
        for match, is_in, lab, error in zip(prints, in_gamut.tolist(), _triples(asked), errors.tolist(), strict=True)
    ]


def match_printer_rgb(colours: Sequence[NamedColour], conversion: Conversion) -> list[Match]:
    """How each colour prints if it is sent as the printer's own RGB."""
    for colour in colours:
        if colour.space == "lab":
            problem = f"--reverse starts from printer RGB, but {quoted(colour.name)} is Lab"
            raise InputError(f"{problem}; write it like rgb:200,16,46")
    rgb = np.array([colour.values for colour in colours])
    in_source = convert(rgb, conversion.printer, conversion.source, conversion.intent, conversion.bpc).clip(0, 1)
    return [
        replace(match, source_rgb=source_rgb)
        for match, source_rgb in zip(_prints(colours, rgb, conversion), _triples(255 * in_source), strict=True)
    ]


def absolute_intent_note(colours: Sequence[NamedColour], matches: Sequence[Match], conversion: Conversion) -> list[str]:
    """One sentence, if an instrument would find any of the Lab colours matched more closely by the absolute intent."""
    lab_matches = [match for colour, match in zip(colours, matches, strict=True) if colour.space == "lab"]
    if not lab_matches or conversion.intent == "absolute":
        return []
    printer, asked = conversion.printer, np.array([match.lab for match in lab_matches])
    errors = delta_e76(asked, np.array([match.absolute_lab for match in lab_matches]))
    absolute_errors = delta_e76(asked, to_lab(from_lab(asked, printer, "absolute"), printer, "absolute"))
    gains = errors - absolute_errors
    best = int(gains.argmax())
    if gains[best] <= MATCH_TOLERANCE:
        return []
    note = (
        f"{printer.name}: an instrument would read the print of {quoted(lab_matches[best].name)} "
        f"{errors[best]:.1f} ΔE76 from its Lab. With --intent absolute, that would be {absolute_errors[best]:.1f}"
    )
    others = int((gains > MATCH_TOLERANCE).sum()) - 1
    return [f"{note}, and {others} more of these colours would come closer." if others else f"{note}."]


def _prints(colours: Sequence[NamedColour], rgb: Array, conversion: Conversion) -> list[Match]:
    names = [colour.name for colour in colours]
    printed = to_lab(rgb, conversion.printer, conversion.colorimetric_intent)
    absolute = to_lab(rgb, conversion.printer, "absolute")
    codes = hex_codes(conversion.appearance(rgb))
    return list(map(Match, names, _triples(255 * rgb), _triples(printed), _triples(absolute), codes))


def _triples(values: Array) -> list[Triple]:
    return list(map(tuple, values.tolist()))
