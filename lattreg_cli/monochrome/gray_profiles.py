"""Any maker's GRAY printer profile as an RGB one that sends R = G = B, so that the rest of lattreg can use it."""

from dataclasses import replace
from functools import partial

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.icc.container import DATE_BYTES, Profile
from lattreg_cli.monochrome.tables import forward_table, inverse_table
from lattreg_cli.transform.cms import convert
from lattreg_cli.transform.spaces import built_in, with_tags

_TABLE_INTENTS = ("perceptual", "relative", "saturation")  # in the order of the tables' numbers


def as_rgb_printer(gray: Profile) -> Profile:
    """Its tables are sampled through LittleCMS, and its other tags are kept. An RGB profile is returned as it is."""
    if gray.is_rgb_printer:
        return gray
    # For a v4 profile, LittleCMS would add black point compensation to two of the tables.
    sampled = with_tags(replace(gray, version=2), {})
    tags = {signature: tag for signature, tag in gray.tags.items() if signature[:3] not in ("kTR", "D2B", "B2D")}
    for number, intent in enumerate(_TABLE_INTENTS):
        tags[f"A2B{number}"] = forward_table(partial(_lab_of, sampled, intent), channels=3)
        tags[f"B2A{number}"] = inverse_table(partial(_level_of, sampled, intent), channels=3)
    # Version 4's fixed perceptual black does not hold for a profile with a gray tone curve.
    version = 2 if "kTRC" in gray.tags else gray.version
    rgb = with_tags(replace(gray, version=version, colour_space="RGB ", connection_space="Lab ", tags={}), tags)
    dated = rgb.data[: DATE_BYTES.start] + gray.data[DATE_BYTES] + rgb.data[DATE_BYTES.stop :]
    return replace(rgb, data=dated, gray_original=gray)


def _lab_of(gray: Profile, intent: str, levels: Array) -> Array:
    return convert(levels[:, None], gray, built_in("Lab v2"), intent)


def _level_of(gray: Profile, intent: str, lightness: Array) -> Array:
    return convert(np.outer(lightness, [1, 0, 0]), built_in("Lab v2"), gray, intent)[:, 0]
