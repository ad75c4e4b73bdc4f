"""From a tone curve to a complete ICC output profile, RGB or GRAY."""

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import lift_black, to_absolute, to_relative
from lattreg_cli.icc.container import Profile, assemble_profile, parse_profile
from lattreg_cli.icc.tags import creation_time, encode_curve
from lattreg_cli.measurements import Patches
from lattreg_cli.monochrome.curve import LEVELS, ToneCurve
from lattreg_cli.monochrome.tables import forward_table, gamut_table, inverse_table
from lattreg_cli.profiling.build import PERCEPTUAL_BLACK, descriptive_tags
from lattreg_cli.profiling.settings import ProfileSettings


def build_from_curve(curve: ToneCurve, patches: Patches, settings: ProfileSettings, description: str) -> Profile:
    """The colorimetric tables clip at the paper's black. The others make L* linear from that black to the paper."""
    channels, black = 1 if settings.gray else 3, PERCEPTUAL_BLACK[settings.icc_version]

    def relative_lab(levels: Array) -> Array:
        return to_relative(curve.at(levels), curve.paper)

    def relative_level(lightness: Array) -> Array:
        return curve.level_for(to_absolute(_neutral(lightness), curve.paper)[:, 0])

    def perceptual_lab(levels: Array) -> Array:
        shares = (curve.at(levels)[:, 0] - curve.black[0]) / (curve.paper[0] - curve.black[0])
        lightness = lift_black(_neutral(100 * shares), 0, black)[:, 0]
        return np.column_stack([lightness, relative_lab(levels)[:, 1:]])

    def perceptual_level(lightness: Array) -> Array:
        shares = lift_black(_neutral(lightness), black, 0)[:, 0] / 100
        return curve.level_for(curve.linear_lightness(shares))

    rendered, rendering = forward_table(perceptual_lab, channels), inverse_table(perceptual_level, channels)
    tags = {
        **descriptive_tags(description, curve.paper, patches, settings),
        "A2B0": rendered,
        "A2B1": forward_table(relative_lab, channels),
        "A2B2": rendered,
        "B2A0": rendering,
        "B2A1": inverse_table(relative_level, channels),
        "B2A2": rendering,
        "gamt": gamut_table(relative_lab(LEVELS)),
    }
    # Version 2 requires the gray tone curve, which holds L* where the connection space is Lab. In version 4 it would
    # make LittleCMS lift the perceptual intent's black to the paper's, before the table does so again.
    if settings.gray and settings.icc_version == 2:
        tags["kTRC"] = encode_curve(perceptual_lab(LEVELS)[:, 0] / 100)
    space = "GRAY" if settings.gray else "RGB "
    return parse_profile(assemble_profile(tags, settings.icc_version, creation_time(), "prtr", space), description)


def _neutral(lightness: Array) -> Array:
    return np.outer(lightness, [1, 0, 0])
