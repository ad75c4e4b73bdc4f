"""Exact conversion between any two profiles, by the LittleCMS that imagecodecs ships.

Black point compensation here always maps a neutral black to a neutral black, as LittleCMS 2.14 does. 2.18 takes in the
tint of a device's black, which tints the dark grays and would make results depend on the version installed.

The absolute intent follows ArgyllCMS's `arts` tag, which LittleCMS does not read.
"""

from dataclasses import replace
from functools import lru_cache

import imagecodecs
import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import D50, lab_to_xyz, lift_black, xyz_to_lab
from lattreg_cli.cube import SAME_RGB
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile, parse_profile
from lattreg_cli.icc.lut import IDENTITY_CURVES, Lut16, decode_lut16, encode_lab
from lattreg_cli.icc.tags import decode_numbers
from lattreg_cli.transform.spaces import built_in, with_tags

INTENTS = {"perceptual": 0, "relative": 1, "saturation": 2, "absolute": 3}
_DARKEST = {"RGB ": [0.0] * 3, "CMYK": [100.0] * 4}
_VISIBLE_TINT = 0.02  # chroma
_UNCORRECTED_TINT = 1.0  # chroma
_LIGHTEST_GREEN = 80  # L*


def convert(values: Array, source: Profile, target: Profile, intent: str = "relative", bpc: bool = False) -> Array:
    """Convert (..., channels) colours in floating point, with no resampling. CMYK is in percent."""
    if intent == "absolute":
        return _absolute(values, source, target)
    if bpc:
        if target.is_rgb_printer and target.connection_space == "Lab ":
            target = _with_neutral_black(target.data, target.name, intent)
        if (black := _tinted_black(source.data, source.name, intent)) is not None:
            values = lift_black(_little_cms(values, source, built_in("Lab v2"), intent), black, 0)
            source = built_in("Lab")
    return _little_cms(values, source, target, intent, bpc)


def to_lab(values: Array, profile: Profile, intent: str = "relative") -> Array:
    return convert(values, profile, built_in("Lab"), intent)


def from_lab(lab: Array, profile: Profile, intent: str = "relative", bpc: bool = False) -> Array:
    return within_range(convert(lab, built_in("Lab"), profile, intent, bpc), profile)


def within_range(values: Array, device: Profile) -> Array:
    return values.clip(0, 100 if device.colour_space == "CMYK" else 1)


def is_monochrome(printer: Profile) -> bool:
    """Whether an RGB printer profile is for a black-and-white mode.

    Most such profiles send R = G = B for every colour. ABWProfileMaker's leave their tinted grays uncorrected, and
    surround them with a working space's colours, whose green is lighter than any ink.
    """
    if not sends_grays_unchanged(printer):
        return False
    if _sends_gray_for(np.array([[50.0, 50, 30], [70, -40, 40], [40, 10, -50]]), printer):
        return True
    green, gray = to_lab(np.array([[0, 1, 0], [0.5, 0.5, 0.5]]), printer)
    return bool(green[0] > _LIGHTEST_GREEN and np.hypot(*gray[1:]) > _UNCORRECTED_TINT)


def sends_grays_unchanged(printer: Profile) -> bool:
    """Whether it sends R = G = B for neutrals, where a colour printer's profile would correct their cast."""
    return _sends_gray_for(np.outer([30.0, 45, 60, 75], [1, 0, 0]), printer)


def _sends_gray_for(lab: Array, printer: Profile) -> bool:
    return bool(np.ptp(from_lab(lab, printer), axis=1).max() < SAME_RGB)


def _absolute(values: Array, source: Profile, target: Profile) -> Array:
    lab = built_in("Lab")
    if (onto_paper := _paper_adaptation(source)) is not None:
        relative = _little_cms(values, source, lab, "relative")
        values, source = xyz_to_lab(lab_to_xyz(relative) @ onto_paper.T), lab
    if (onto_paper := _paper_adaptation(target)) is not None:
        absolute = _little_cms(values, source, lab, "absolute")
        return _little_cms(xyz_to_lab(lab_to_xyz(absolute) @ np.linalg.inv(onto_paper).T), lab, target, "relative")
    return _little_cms(values, source, target, "absolute")


def _paper_adaptation(profile: Profile) -> Array | None:
    """The matrix from relative to absolute XYZ, or None where the profile scales X, Y and Z as the ICC does."""
    cones, paper = decode_numbers(profile.cone_space, 9), decode_numbers(profile.tags.get("wtpt", b""), 3)
    if cones is None or paper is None or profile.device_class == "mntr":  # a display's white counts as D50
        return None
    cones = cones.reshape(3, 3)
    if (cones == np.eye(3)).all():
        return None
    if np.linalg.matrix_rank(cones) < 3 or (cones @ paper * (cones @ D50)).min() <= 0:
        raise InputError("has a damaged arts or wtpt tag; copy or build the profile again", profile.name)
    return np.linalg.solve(cones, (cones @ paper / (cones @ D50))[:, None] * cones)


def _little_cms(values: Array, source: Profile, target: Profile, intent: str, bpc: bool = False) -> Array:
    flags = imagecodecs.CMS.FLAGS.NOOPTIMIZE | (imagecodecs.CMS.FLAGS.BLACKPOINTCOMPENSATION if bpc else 0)
    try:
        result = imagecodecs.cms_transform(
            np.ascontiguousarray(values, dtype=float).reshape(1, -1, values.shape[-1]),
            source.data,
            target.data,
            colorspace=source.colour_space.strip().lower(),
            outcolorspace=target.colour_space.strip().lower(),
            intent=INTENTS[intent],
            flags=flags,
        )
    except (imagecodecs.CmsError, ValueError) as error:
        problem = f"cannot convert from {source.name} to {target.name}: a profile is damaged or lacks a table"
        raise InputError(f"{problem}; copy or build it again") from error
    return result.reshape(*values.shape[:-1], -1)


@lru_cache(maxsize=8)
def _with_neutral_black(data: bytes, name: str, intent: str) -> Profile:
    """The printer with a* = b* = 0 throughout its forward tables, which a target needs only for finding its black."""
    printer, table = parse_profile(data, name), INTENTS[intent]
    # LittleCMS copies the profile for every call, so what this intent does not use is left behind.
    inverse = f"B2A{table}" if f"B2A{table}" in printer.tags else "B2A0"  # which stands in for a missing table
    needed = ("wtpt", inverse, f"B2D{table}")
    tags = {tag: printer.tags[tag] for tag in needed if tag in printer.tags}
    for forward_intent in {intent, "relative"}:
        tag = f"A2B{INTENTS[forward_intent]}"
        if tag not in printer.tags:
            return printer
        forward = _forward_table(printer, tag, forward_intent)
        curves = forward.output_curves.copy()
        curves[:, 1:] = encode_lab(np.zeros(3))[1:]
        tags[tag] = replace(forward, output_curves=curves).encode()
    return with_tags(replace(printer, tags={}), tags)


def _forward_table(printer: Profile, tag: str, intent: str) -> Lut16:
    if printer.tags[tag].startswith(b"mft2"):
        return decode_lut16(printer.tags[tag], printer.name)
    rgb = np.moveaxis(np.indices((33, 33, 33)), 0, -1) / 32
    return Lut16(IDENTITY_CURVES, encode_lab(_little_cms(rgb, printer, built_in("Lab v2"), intent)), IDENTITY_CURVES)


@lru_cache(maxsize=8)
def _tinted_black(data: bytes, name: str, intent: str) -> float | None:
    """The L* of the black that LittleCMS finds for this source, if that black is not neutral."""
    source = parse_profile(data, name)
    if source.colour_space not in _DARKEST:
        return None
    dark = np.array([_DARKEST[source.colour_space]])
    # A v4 Lab profile would force the compensation on, for two of the intents.
    plain, scaled = (lab_to_xyz(_little_cms(dark, source, built_in("Lab v2"), intent, bpc)) for bpc in (False, True))
    with np.errstate(all="ignore"):  # a source whose darkest colour is white gives NaN, and so no tint
        lightness, a, b = xyz_to_lab(D50 - D50 * (D50 - plain) / (D50 - scaled))[0]
    return float(lightness) if np.hypot(a, b) > _VISIBLE_TINT else None
