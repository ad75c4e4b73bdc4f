"""The wedge to profile a black-and-white mode from, and the one that verifies its profile."""

from numbers import Integral

import numpy as np

from lattreg_cli.arrays import Indices
from lattreg_cli.charts.chart import Chart, Codes, shuffled
from lattreg_cli.charts.choices import COUNTS, MOST_STEPS
from lattreg_cli.errors import ChoiceError, InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.monochrome.curve import ToneCurve, as_rgb
from lattreg_cli.transform.cms import from_lab

_COPIES = 2  # of each step, so that a misread one shows, and the noise is known
_MORE_ENDS = 2  # further patches of paper and of black, which set the whole profile's scale


def wedge_steps(asked: object, room: int | None, is_repeated: bool) -> int:
    """The number of steps. `room` is how many patches the pages that were asked for can hold."""
    usual, fewest = COUNTS["wedge"]
    most = MOST_STEPS
    if room is not None:
        most = min(most, (room - 2 * _MORE_ENDS) // _COPIES if is_repeated else room)
    if asked is None and most >= fewest:
        return most if room is not None and not is_repeated else min(usual, most)
    if isinstance(asked, Integral) and fewest <= int(asked) <= most:
        return int(asked)
    if most < MOST_STEPS:
        raise ChoiceError(f"these pages hold {most} steps, and a wedge has at least {fewest}; ask for more pages")
    raise ChoiceError(f"the number of steps is {asked!r}, and must be from {fewest} to {MOST_STEPS}")


def wedge_chart(steps: int, patches: int | None = None) -> Chart:
    """Even steps from black to paper, each one twice, or as often as fills that number of `patches`."""
    ramp = np.rint(np.linspace(0, 255, steps))
    copies, spare = divmod(patches - 2 * _MORE_ENDS, steps) if patches else (_COPIES, 0)
    spread = ramp[np.linspace(0, steps - 1, spare).astype(int)]
    codes: Codes = as_rgb(np.concatenate([np.tile(ramp, copies), spread, [0, 255] * _MORE_ENDS])).astype(np.int64)
    return Chart(codes[_shuffled(codes)], f"Gray wedge of {steps} steps")


def verification_wedge(profile: Profile, steps: int) -> Chart:
    """Even steps of L*, converted through the profile. Steps that come out as the same 8-bit level count once."""
    curve = ToneCurve.of_profile(profile)
    lightness = curve.linear_lightness(np.linspace(0, 1, steps))
    targets = curve.at(curve.level_for(lightness))  # the mode's own tint is the only one that it can print
    exact = from_lab(targets, profile, "absolute").mean(axis=1)
    codes, distinct = np.unique(np.rint(255 * exact).astype(np.int64), return_index=True)
    if len(codes) < steps / 4:
        raise InputError("gives the same gray for many different tones; build the profile again", profile.name)
    # Each target moves with the rounding of its level, which then adds nothing to its error.
    targets = (targets[distinct] + curve.at(codes / 255) - curve.at(exact[distinct])).round(3)
    rgb: Codes = np.repeat(codes[:, None], 3, axis=1)
    order = _shuffled(rgb)
    return Chart(rgb[order], f"Verification of {profile.description}", targets[order])


def _shuffled(codes: Codes) -> Indices:
    """Grays are too few to differ from the patches above and below as well as from those beside them."""
    return shuffled(codes, strip_lengths=())
