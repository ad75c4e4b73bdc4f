"""Lattice regression on neighbourhoods: how far to move each colour, so that the print looks most like the picture.

The lattice spans the compressed space, and its nodes hold shifts, which are added to the toe's. The shifted colour is
printed through the profile's colorimetric table, so a colour that is not shifted prints as in the relative intent.
"""

import hashlib
from dataclasses import dataclass

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array, channel_first
from lattreg_cli.colour import lift_black
from lattreg_cli.gamut_mapping.clip import Clip
from lattreg_cli.gamut_mapping.image_difference import BlockedShadows, ImageDifference
from lattreg_cli.gamut_mapping.neighbourhoods import Neighbourhoods
from lattreg_cli.gamut_mapping.ramps import ramp_cost, ramps
from lattreg_cli.gamut_mapping.toe import Toe
from lattreg_cli.gamut_mapping.uniform_space import (
    MAX_CHROMA,
    WHITE,
    chroma_of,
    from_compressed,
    to_compressed,
    to_uniform,
)
from lattreg_cli.regression.descent import descend
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression.multigrid import Linear, ThinPlate

_FIXED = 1e3  # a stiffness that keeps a shift at zero


@dataclass(frozen=True)
class FitSettings:
    side: int  # nodes; an odd number, so that the grays lie on nodes
    smoothing: float  # the weight of the roughness penalty
    tether: float  # the weight of the shifts' mean square, which holds the colours that no neighbourhood has
    least_slope: float  # of lightness, as a share of the toe's
    mean_weights: tuple[float, float]  # of a neighbourhood's squared errors in mean lightness and in mean chroma
    rounds: int  # of descent


@dataclass(frozen=True, eq=False)
class GamutMap:
    toe: Toe
    lattice: Lattice
    shifts: Array  # (m, 3)

    def __repr__(self) -> str:
        """Differs for any other map, so that `--update` notices when a series has changed."""
        return f"GamutMap({self.toe}, {hashlib.sha256(self.shifts.tobytes()).hexdigest()})"

    def __call__(self, lab: Array) -> Array:
        """The (..., 3) relative Lab to ask of the colorimetric table, for these colours of a picture."""
        colours = to_compressed(lab.reshape(-1, 3))
        shifts = self.lattice.interpolate(self.shifts, colours.T)
        colours[0] += self.toe.lift(colours[0])
        return from_compressed(colours + shifts.T).reshape(lab.shape)


def fit_gamut_map(seen: Neighbourhoods, clip: Clip, toe: Toe, settings: FitSettings) -> GamutMap:
    """The weights of the neighbourhoods must add up to 1."""
    low, high = np.array([0, -MAX_CHROMA, -MAX_CHROMA]), np.array([WHITE, MAX_CHROMA, MAX_CHROMA])
    lattice = Lattice.regular(low, high, settings.side)
    misfit, penalty = _Misfit(lattice, seen, clip, toe, settings.mean_weights), _Penalty(lattice, toe, settings)

    def cost(shifts: Array) -> tuple[float, Array]:
        (of_print, by_print), (of_shape, by_shape) = misfit(shifts), penalty(shifts)
        return of_print + of_shape, (by_print + by_shape) * penalty.is_free

    shifts, precondition = channel_first(np.zeros((lattice.size, 3))), penalty.preconditioner(misfit.curvature())
    for _ in range(settings.rounds):
        misfit.picture.correct_at(shifts)
        shifts = descend(cost, shifts, precondition, tuning.MAPPING_STEPS)
    return GamutMap(toe, lattice, penalty.with_rising_lightness(shifts).T)


class _Prints:
    """Some colours, and how they print as a function of the (3, m) shifts."""

    def __init__(self, lab: Array, lattice: Lattice, clip: Clip, toe: Toe) -> None:
        self.clip, self.shape = clip, (3, *lab.shape[:-1])
        self.colours = to_compressed(lab.reshape(-1, 3))
        self.interpolation = lattice.weights(self.colours.T).astype(np.float32)
        self.to_nodes = self.interpolation.T
        self.colours[0] += toe.lift(self.colours[0])
        self.correction = np.zeros_like(self.colours)

    def correct_at(self, shifts: Array) -> None:
        """The clip's table rounds off the gamut's edges. This makes up for that, near these shifts."""
        asked = self._shifted(shifts)
        self.correction = self.clip.exactly(asked) - self.clip.at(asked)[0]

    def __call__(self, shifts: Array) -> tuple[Array, Linear]:
        """The uniform colours printed, and the function that turns a gradient by them into one by the shifts."""
        printed, slopes = self.clip.at(self._shifted(shifts))

        def to_shifts(by_print: Array) -> Array:
            by_colour = (slopes * by_print.reshape(3, -1)).sum(axis=1)
            return np.array([self.to_nodes @ row for row in by_colour])

        return (printed + self.correction).reshape(self.shape), to_shifts

    def _shifted(self, shifts: Array) -> Array:
        return self.colours + np.array([self.interpolation @ channel for channel in shifts])


class _Misfit:
    """How far the print is from the picture, and how badly ramps print, as a function of the (3, m) shifts."""

    def __init__(
        self, lattice: Lattice, seen: Neighbourhoods, clip: Clip, toe: Toe, mean_weights: tuple[float, float]
    ) -> None:
        self.lattice, self.weights = lattice, seen.weights
        self.picture, self.ramps = _Prints(seen.lab, lattice, clip, toe), _Prints(ramps(), lattice, clip, toe)
        self.lightest = self.ramps.colours.reshape(self.ramps.shape)[0] + tuning.MAX_LIFT
        lab, shape = seen.lab.reshape(-1, 3), self.picture.shape
        original = to_uniform(lab).reshape(shape)
        compensated, _ = clip.at(to_compressed(lift_black(lab, 0, clip.black)))
        self.difference = ImageDifference(original, seen.weights, mean_weights)
        self.shadows = BlockedShadows(original[0], compensated.reshape(shape)[0], seen.weights)

    def __call__(self, shifts: Array) -> tuple[float, Array]:
        picture, from_picture = self.picture(shifts)
        difference, by_picture = self.difference(picture)
        blocked, by_lightness = self.shadows(picture[0])
        by_picture[0] += by_lightness

        printed_ramps, from_ramps = self.ramps(shifts)
        by_ramps = np.zeros_like(printed_ramps)
        of_ramps, by_ramps[0] = ramp_cost(printed_ramps[0], self.lightest)
        return difference + blocked + of_ramps, from_picture(by_picture) + from_ramps(by_ramps)

    def curvature(self) -> Array:
        """Rough second derivatives, as a (3, 3, m) block for each node. They are greatest across the hue lines."""
        pixels = self.picture.shape[1]
        mass = self.picture.to_nodes @ np.tile(self.weights / pixels, pixels).astype(np.float32)
        nodes = channel_first(self.lattice.nodes())
        _, a, b = nodes
        across = np.array([np.zeros_like(a), -b, a]) / (chroma_of(nodes) + 1)
        plain = tuning.MAPPING_CURVATURE * np.eye(3, dtype=np.float32)[..., None]
        return mass * (plain + tuning.HUE_WEIGHT * across * across[:, None])


class _Penalty:
    """Keeps the shifts smooth and small, lightness rising, grays gray, and black and white where they are."""

    def __init__(self, lattice: Lattice, toe: Toe, settings: FitSettings) -> None:
        self.side = settings.side
        self.roughness = ThinPlate(self.side, settings.smoothing)
        self.tether = settings.tether / lattice.size

        lightness, a, b = lattice.nodes().T
        is_coloured = (np.abs(a) > 1e-6) | (np.abs(b) > 1e-6)
        self.is_free = np.array([is_coloured | ((lightness > 0) & (lightness < WHITE)), is_coloured, is_coloured])

        # The toe is flattest at the foot of each cell. Its slope there leaves the shifts this much room to fall.
        feet, spacing = lattice.axes[0][:-1], WHITE / (self.side - 1)
        toe_slopes = 1 + (toe.lift(feet + 0.01) - toe.lift(feet)) / 0.01
        self.least_steps = (spacing * (settings.least_slope * toe.slope - toe_slopes))[:, None].astype(np.float32)
        self.greatest_steps = (spacing * (tuning.MAX_SLOPE - toe_slopes))[:, None].astype(np.float32)

    def __call__(self, shifts: Array) -> tuple[float, Array]:
        gradient = self.roughness(shifts) + self.tether * shifts
        stiffness = float((shifts * gradient).sum(dtype=float)) / 2
        steps = np.diff(self._columns(shifts), axis=0)
        excess = steps - steps.clip(self.least_steps, self.greatest_steps)
        gradient[0] -= 2 * tuning.SLOPE_WEIGHT * np.diff(excess, axis=0, prepend=0, append=0).ravel()
        return stiffness + tuning.SLOPE_WEIGHT * float((excess**2).sum()), gradient

    def preconditioner(self, blocks: Array) -> Linear:
        """An approximate inverse of the whole cost's second derivatives, given the misfit's."""
        diagonal = (self.tether + _FIXED * ~self.is_free).astype(np.float32)
        inverse = self.roughness.approximate_inverse(blocks + diagonal * np.eye(3, dtype=np.float32)[..., None])
        return lambda gradient: inverse(gradient) * self.is_free

    def with_rising_lightness(self, shifts: Array) -> Array:
        """The penalty lets a ramp fall a little short of the least slope. This makes up the rest."""
        least = np.vstack([[0], np.cumsum(self.least_steps, axis=0)])
        columns = np.maximum.accumulate(self._columns(shifts) - least)
        gray = columns.shape[1] // 2
        columns[:, gray] = np.minimum(columns[:, gray], -least[-1])  # which leaves white where it is
        return np.vstack([(columns + least).ravel(), shifts[1:]])

    def _columns(self, shifts: Array) -> Array:
        """The shifts of lightness, with a column from black to white for each a and b."""
        return shifts[0].reshape(self.side, -1)
