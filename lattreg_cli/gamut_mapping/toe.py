"""The tone curve that a fit starts from. It lifts the shadows onto the paper's black and leaves lighter tones alone."""

from dataclasses import dataclass

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.colour import lift_black
from lattreg_cli.gamut_mapping.uniform_space import WHITE, uniform_lightness


@dataclass(frozen=True)
class Toe:
    """A straight line from the paper's black, until it meets the identity. Lightnesses are uniform ones."""

    black: float
    slope: float
    knee: float  # the corner is rounded where the line is within this much of the identity

    @classmethod
    def of(cls, paper_black: float, darkest: float) -> "Toe":
        """For a paper and a picture whose darkest tones have these L*."""
        black, picture = float(uniform_lightness(paper_black)), float(uniform_lightness(darkest))
        compensated = lift_black(np.array([1.0, 0, 0]), 0, paper_black)[0]
        compensated_slope = float((uniform_lightness(compensated) - black) / uniform_lightness(1))
        slope = min(compensated_slope, tuning.MAX_TOE_SLOPE, 1 - black / WHITE)
        if picture > black:  # the paper holds every tone, so the toe ends below them
            return cls(black, min(slope, 1 - black / picture), 0)
        return cls(black, slope, min(tuning.TOE_KNEE * black, (1 - slope) * WHITE - black))

    def lift(self, lightness: Array) -> Array:
        """How much the curve adds to each lightness."""
        gap = self.black - (1 - self.slope) * lightness
        rounding = np.maximum(self.knee - np.abs(gap), 0) ** 2 / (4 * self.knee + 1e-9)
        return np.maximum(gap, 0) + rounding
