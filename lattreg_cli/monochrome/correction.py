"""The correction curve of a black-and-white mode: for each level in a picture, the level to send in its place."""

import struct
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import Patches
from lattreg_cli.monochrome.curve import LEVELS, ToneCurve
from lattreg_cli.monochrome.wedge import as_step, check_all_gray, levels_of, missing_end, with_paper_at_the_top

_ACV_POINTS = 16  # the most that Photoshop's dialog takes
_ACV_SPACING = 4  # levels; it merges points that are closer
_ACV_MOVES = [*product((-9, -3, -1, 1, 3, 9), [0]), (0, -1), (0, 1)]  # of a point's input, and of its output alone
_MOST_ROUNDS = 30
_REVERSAL_COST = 100.0  # for each level that the spline falls, beside errors in L*
_PAPER_TOLERANCE = 0.1  # L*
_ACV_TOLERANCE = 1.5  # L*; up to this error, white is kept at 255


@dataclass(frozen=True)
class Correction:
    curve: ToneCurve
    wanted: Array  # the absolute L* that each of LEVELS should print as

    @classmethod
    def linear(cls, curve: ToneCurve) -> "Correction":
        return cls(curve, curve.linear_lightness(LEVELS))

    @classmethod
    def to_target(cls, curve: ToneCurve, target: Patches) -> "Correction":
        """If the target is lighter than the paper or darker than the black, it is scaled to end there."""
        lightness = _target_lightness(target)
        reachable = lightness[[0, -1]].clip(curve.black[0], curve.paper[0])
        return cls(curve, np.interp(lightness, lightness[[0, -1]], reachable))

    @property
    def levels(self) -> Array:
        """The level to send for each of LEVELS."""
        return self.curve.level_for(self.wanted)

    def errors(self, sent: Array) -> Array:
        """The L* by which each of LEVELS would miss, if these levels were sent."""
        return np.abs(np.interp(sent, LEVELS, self.curve.lab[:, 0]) - self.wanted)


def _target_lightness(target: Patches) -> Array:
    check_all_gray(target)
    target, file = with_paper_at_the_top(target), ", ".join(target.files)
    steps, step = np.unique(levels_of(target), return_inverse=True)
    if end := missing_end(steps):
        raise InputError(f"{end}; a target curve must run from 0% to 100%", file)
    lightness = np.bincount(step, target.lab[:, 0]) / np.bincount(step)
    rises = np.diff(lightness)
    if rises.min() < 0 or not rises.any():
        problem = f"does not get darker from {as_step(steps[rises.argmin() + 1])} to the next step"
        raise InputError(f"{problem}; correct it, since a target curve must not reverse", file)
    return PchipInterpolator(steps, lightness)(LEVELS.clip(steps[0], steps[-1]))


def cube_file(correction: Correction, title: str) -> bytes:
    """A one-dimensional .cube, the same for all three channels."""
    rows = [f"{level:.6f} {level:.6f} {level:.6f}" for level in correction.levels]
    return "\n".join([f'TITLE "{title}"', f"LUT_1D_SIZE {len(rows)}", *rows, ""]).encode()


def acv_file(correction: Correction) -> tuple[bytes, Array]:
    """A Photoshop curves file, and the levels that its curve sends.

    The file is big-endian 16-bit numbers: version 4, the number of curves, and for each curve its number of points and
    their (output, input) on 0-255. The first curve is for all channels, and the other four are left straight.
    """
    points = _spline_points(correction, lightest=1)
    if correction.errors(_spline(points) / 255).max() > _ACV_TOLERANCE:
        # Where the lightest steps all print as paper, as a negative's may, a spline cannot follow the jump across them.
        lightness = correction.curve.lab[:, 0]
        points = _spline_points(correction, lightest=LEVELS[lightness > lightness[-1] - _PAPER_TOLERANCE][0])
    numbers = [4, 5, len(points), *points[:, ::-1].ravel().astype(int), *[2, 0, 0, 255, 255] * 4]
    return struct.pack(f">{len(numbers)}h", *numbers), _spline(points) / 255


def _spline(points: Array) -> Array:
    """The 256 outputs of the natural cubic spline that Photoshop draws through (n, 2) inputs and outputs."""
    return CubicSpline(points[:, 0], points[:, 1], bc_type="natural")(np.arange(256)).clip(0, 255)


def _spline_points(correction: Correction, lightest: float) -> Array:
    """Whole-number points, moved one at a time for as long as that brings the print closer to the target."""
    ideal = np.rint(255 * correction.levels.clip(max=lightest))

    def cost(points: Array) -> float:
        if np.diff(points[:, 0]).min() < _ACV_SPACING or not 0 <= points.min() <= points.max() <= 255:
            return np.inf
        sent = _spline(points)
        return float(np.mean(correction.errors(sent / 255) ** 2) - _REVERSAL_COST * np.diff(sent).clip(max=0).sum())

    inputs = np.linspace(0, 255, _ACV_POINTS).astype(int)
    points = np.column_stack([inputs, ideal[inputs]])
    least = cost(points)
    for _ in range(_MOST_ROUNDS):
        before = least
        for index, (along, up) in product(range(1, _ACV_POINTS - 1), _ACV_MOVES):
            trial = points.copy()
            level = int(np.clip(points[index, 0] + along, 0, 255))
            trial[index] = (level, ideal[level]) if along else (level, points[index, 1] + up)
            if (trial_cost := cost(trial)) < least:
                points, least = trial, trial_cost
        if least == before:
            break
    return points
