"""Refusing readings that, taken as a whole, cannot be those of this chart."""

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.inference import lengths
from lattreg_cli.checks.places import listing
from lattreg_cli.checks.state import ScreeningState
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.profiling.coverage import spans_cube
from lattreg_cli.regression.robust import least_squares, monomials

_FOREIGN = "the readings do not belong to this chart"
_REMEDY = "check that the RGB values are those of the chart that was printed, and measure it again in order"
# The change of RGB that makes a print lighter, redder and yellower, whatever the printer.
_TENDENCIES = {
    "L* does not rise with the RGB values": (0.25, 0.65, 0.10),
    "a* does not rise from green to red": (1.0, -1.0, 0.0),
    "b* does not rise from blue to yellow": (0.5, 0.5, -1.0),
}


def unpredictability(state: ScreeningState) -> float:
    """The median error of the predictions, as a share of how far the readings lie from their middle."""
    lab = state.patches.lab
    colour_range = max(np.median(lengths(lab - np.median(lab, axis=0))), thresholds.PRINTER_SPREAD)
    return float(np.median(lengths(state.consensus.errors)) / colour_range)


def check_readings_belong(state: ScreeningState) -> None:
    patches, trusted = state.patches, state.consensus.trusted
    if any(
        slip.kind == "shifted" and len(slip.patches) > max(len(patches) / 2, slip.order.longest_strip)
        for slip in state.slips
    ):
        raise _refusal(patches, f"{_FOREIGN}: most of them are one patch out of step with it")
    if unpredictability(state) > thresholds.MOST_UNPREDICTABLE:
        raise _refusal(patches, f"{_FOREIGN}: similar RGB values have quite different colours")
    if reason := _unlike_a_printer(patches.rgb[trusted], patches.lab[trusted]):
        raise _refusal(patches, f"{_FOREIGN}: {reason}, as it does on every printer")


def check_few_are_bad(state: ScreeningState, kept: Mask) -> None:
    patches, bad = state.patches, np.flatnonzero(state.present & ~kept).tolist()
    if len(bad) > thresholds.FEW * len(patches):
        problem = f"{len(bad)} of {len(patches)} readings do not belong to this chart, and no slip explains them"
        raise _refusal(patches, f"{problem} ({listing(patches, bad)})")
    # A small chart spans the cube so barely that any loss would count, so only the loss of a run of readings does.
    if state.in_bad_run.any() and spans_cube(patches) and not spans_cube(patches.take(np.flatnonzero(kept))):
        raise _refusal(patches, f"too little of the chart is left without its bad readings ({listing(patches, bad)})")


def check_most_are_kept(patches: Patches, kept: Mask) -> None:
    """Whatever the user accepts, a profile must not rest on the lesser part of its chart."""
    if kept.mean() < 1 / 2:
        raise _refusal(patches, f"only {kept.sum()} of {len(patches)} readings agree with one another")


def _unlike_a_printer(rgb: Array, lab: Array) -> str | None:
    """What no printer would do, if anything. On a grid, exchanged channels look as smooth as the truth."""
    slopes = least_squares(monomials(rgb, 1), lab)[1:]
    ink_effects = lengths(slopes)
    if slopes[:, 0].sum() > 0 and ink_effects.min() < thresholds.LEAST_CORRELATION * ink_effects.max():
        return None  # a missing ink upsets the hues too, but it is a fault of the print
    for readings, (reason, direction) in zip(lab.T, _TENDENCIES.items(), strict=True):
        drive = rgb @ direction
        if np.cov(drive, readings, bias=True)[0, 1] <= thresholds.LEAST_CORRELATION * drive.std() * readings.std():
            return reason
    return None


def _refusal(patches: Patches, problem: str) -> InputError:
    return InputError(f"{problem}; {_REMEDY}", ", ".join(patches.files) or None)
