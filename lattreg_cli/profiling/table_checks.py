"""A last look at a finished profile, through its encoded tables, as a colour engine will read them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.findings import Finding
from lattreg_cli.icc.container import Profile
from lattreg_cli.profiling.build import BuiltProfile
from lattreg_cli.transform.cms import convert, from_lab, to_lab
from lattreg_cli.transform.spaces import built_in

_INTENTS = ("relative", "perceptual", "saturation")
_LEVELS = 256  # gradients are tried in the steps of an 8-bit image
_SCATTERED_GRADIENTS = 36
_NEAR_WHITE = 0.97  # sRGB
_STALL_RISE = 0.1  # L*: grays this close print alike

_CAUSING_KINDS = {"weak-ink", "over-inked", "misread"}
_CAUSE = (
    "The readings describe a printer that cannot make smooth gradients, which happens with a weak or missing ink, "
    "the wrong media setting, or misread patches."
)
_REMEDY = (
    "If you chose a method or a grid size, build without it. Otherwise run a nozzle check, confirm the media setting, "
    "and print and measure the chart again."
)


@dataclass(frozen=True)
class _Fault:
    """A fault is a warning from one size and fatal from another. Sound printers stay well below the first."""

    warning: float
    fatal: float
    seen: str  # a clause about its size and its place


_WHITE_INK = _Fault(0.5, 0.5, "white would be printed with ink, {size:.1f} RGB levels short of bare paper")
_REVERSAL = _Fault(0.5, 2.0, "a gray ramp would turn darker again by {size:.1f} L* near sRGB {place}")
_STALL = _Fault(24, 64, "{size:.0f} levels of a gray ramp would print alike, up to sRGB {place}")
_GRAY_JUMP = _Fault(2.5, 5.0, "a gray ramp would jump by {size:.1f} ΔE in one step near sRGB {place}")
_JUMP = _Fault(5.0, 10.0, "a gradient would jump by {size:.1f} ΔE in one step near sRGB {place}")


def check_tables(built: BuiltProfile, of_the_print: Sequence[Finding] = ()) -> list[Finding]:
    """Check that white has no ink, that gray ramps rise, and that no gradient jumps. The worst of each is reported.

    If a finding on the print already names a cause of such faults, only the fatal ones are added to it.
    """
    causes = {each.kind for each in of_the_print if each.severity != "corrected"} & _CAUSING_KINDS
    measured = [(*each, intent) for intent in _INTENTS for each in _measure(built.profile, intent)]
    findings = []
    for fault in dict.fromkeys(each[0] for each in measured):
        _, size, place, intent = max((each for each in measured if each[0] is fault), key=lambda each: each[1])
        # A doubtful white is kept with a warning, and the last step of the grays is then as large as its error.
        is_step_to_white = fault is _GRAY_JUMP and place.min() > _NEAR_WHITE
        if is_step_to_white and "misread" in causes:
            continue
        if size >= (fault.fatal if causes else fault.warning):
            where = ", ".join(f"{255 * value:.0f}" for value in place)
            seen = f"With the {intent} intent, {fault.seen.format(size=size, place=where)}."
            is_fatal = size >= fault.fatal
            findings.append(Finding("tables", "fatal" if is_fatal else "warning", seen, _CAUSE, _REMEDY))
    return findings


def _measure(profile: Profile, intent: str) -> Iterator[tuple[_Fault, float, Array]]:
    """Each fault's size, and the sRGB colour at which it is greatest."""
    yield _WHITE_INK, 255 * (1 - from_lab(np.array([[100.0, 0, 0]]), profile, intent).min()), np.ones(3)

    gradients = _gradients()
    printed = to_lab(convert(gradients, built_in("sRGB"), profile, intent, bpc=True).clip(0, 1), profile)
    steps = delta_e76(printed, np.concatenate([printed[:1], printed[:-1]]))
    grays, lightest = gradients[:, 0], np.maximum.accumulate(printed[:, 0, 0])
    for fault, sizes, places in (
        (_REVERSAL, lightest - printed[:, 0, 0], grays),
        (_STALL, np.arange(_LEVELS) - np.searchsorted(lightest, lightest - _STALL_RISE), grays),
        (_GRAY_JUMP, steps[:, 0], grays),
        (_JUMP, steps[:, 1:].ravel(), gradients[:, 1:].reshape(-1, 3)),
    ):
        yield fault, float(sizes.max()), places[sizes.argmax()]


def _gradients() -> Array:
    """(levels, n, 3) sRGB. The gray ramp is first, then those between the cube's corners, then some across it."""
    corners = combinations(product((0.0, 1.0), repeat=3), 2)
    edges = sorted(corners, key=lambda ends: np.ptp(ends, axis=1).any())
    ends = np.vstack([edges, quasi_random_rgb(2 * _SCATTERED_GRADIENTS).reshape(2, -1, 3).swapaxes(0, 1)])
    return np.linspace(ends[:, 0], ends[:, 1], _LEVELS)
