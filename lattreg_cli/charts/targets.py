"""The test of Garcia & Gupta, section 3.3: colours that the printer can reach, converted through the profile."""

import zlib
from math import sqrt

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.charts.chart import Chart, Codes, shuffled
from lattreg_cli.charts.choices import FEWEST_GRAYS
from lattreg_cli.colour import to_absolute, to_relative
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.transform.cms import from_lab, to_lab

_GRAY_LIFT = 10  # L* from black to the darkest gray
_MOST_NUDGE = 1.0  # ΔE76


def verification_chart(profile: Profile, count: int) -> Chart:
    """White, black, a few neutrals, and the profile's Lab for RGB drawn uniformly from the cube."""
    white, black = ends = to_lab(np.array([[1.0, 1, 1], [0, 0, 0]]), profile, "absolute")
    darkest = to_relative(black, white)[0] + _GRAY_LIFT
    grays = np.linspace([darkest, 0, 0], [95, 0, 0], max(FEWEST_GRAYS, round(0.7 * sqrt(count))))
    # Seeded by the profile, so that one rebuilt with an earlier verification's readings is tested on other colours.
    random = np.random.default_rng(zlib.crc32(profile.tags.get("A2B1", b"")))
    # The spares stand in for colours that come out as the same RGB, since readings find their targets by RGB.
    drawn = to_lab(random.random((2 * count, 3)), profile, "absolute")
    targets = np.vstack([ends, _onto_codes(np.vstack([to_absolute(grays, white), drawn]), profile)]).round(3)
    codes = _codes(targets, profile)
    first_of_each = np.unique(codes, axis=0, return_index=True)[1]
    distinct = np.sort(first_of_each)[:count]
    if len(distinct) < count:
        raise InputError("gives the same RGB for many different colours; build the profile again", profile.name)
    order = distinct[shuffled(codes[distinct])]
    return Chart(codes[order], f"Verification of {profile.description}", targets[order])


def _codes(lab: Array, profile: Profile) -> Codes:
    return np.rint(255 * from_lab(lab, profile, "absolute")).astype(np.int64)


def _onto_codes(lab: Array, profile: Profile) -> Array:
    """Move each target by under one RGB level, so that rounding its RGB to 8 bits adds nothing to its error."""
    exact = from_lab(lab, profile, "absolute")
    nudge = to_lab(np.rint(255 * exact) / 255, profile, "absolute") - to_lab(exact, profile, "absolute")
    return np.where(np.linalg.norm(nudge, axis=1, keepdims=True) < _MOST_NUDGE, lab + nudge, lab)
