"""The graphs of a black-and-white profile: lightness and tint against the gray step."""

from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches
from lattreg_cli.quality.evaluation import predicted
from lattreg_cli.quality.report.plots import Axis, Plot, round_ticks
from lattreg_cli.quality.traits import density
from lattreg_cli.transform.cms import from_lab

_STEPS = np.linspace(0, 100, 101)  # percent, where 0 is paper
_STEP_AXIS = Axis("step, % (0 is paper)", np.linspace(0, 100, 6), 300)


@dataclass(frozen=True)
class Tones:
    lightness: Plot
    tint: Plot
    dmax: float | None


def tones_of(profile: Profile, readings: Patches | None = None) -> Tones:
    """Before is a step sent straight to the printer. After is the same share of L*, in the perceptual intent."""
    before = predicted(np.outer(1 - _STEPS / 100, [1, 1, 1]), profile)
    after = predicted(from_lab(np.outer(100 - _STEPS, [1, 0, 0]), profile, "perceptual", bpc=True), profile)
    read = np.empty((0, 3)) if readings is None else readings.lab
    read_steps = np.empty(0) if readings is None else 100 * (1 - readings.rgb.mean(axis=1))

    def line(values: Array) -> Array:
        return np.column_stack([_STEPS, values])

    lightness_lines = [("before", line(before[:, 0])), ("after", line(after[:, 0]))]
    lightness_axis = Axis("L*", np.linspace(0, 100, 6), 200)
    upper = round_ticks(max(2, np.abs(np.vstack([before, read])[:, 1:]).max()), 3)
    tint_lines = [("a-star", line(before[:, 1])), ("b-star", line(before[:, 2]))]
    tint_axis = Axis("a*, b*", np.concatenate([-upper[:0:-1], upper]), 200)
    tint_dots = np.column_stack([np.tile(read_steps, 2), read[:, 1:].T.ravel()])
    return Tones(
        Plot(_STEP_AXIS, lightness_axis, lightness_lines, dots=np.column_stack([read_steps, read[:, 0]])),
        Plot(_STEP_AXIS, tint_axis, tint_lines, dots=tint_dots),
        density(before[-1]),
    )
