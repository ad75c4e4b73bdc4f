"""The tone curve of a black-and-white mode: what each gray level prints as, and which level prints a lightness."""

from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.icc.container import Profile
from lattreg_cli.transform.cms import to_lab

LEVELS = np.linspace(0, 1, 256)
_SAME_LIGHTNESS = 0.002  # L*; just above the rounding of a 16-bit table


def as_rgb(levels: Array) -> Array:
    """(n, 3) RGB with R = G = B."""
    return np.repeat(levels[:, None], 3, axis=1)


@dataclass(frozen=True)
class ToneCurve:
    lab: Array  # (256, 3): the absolute Lab of each of LEVELS, with L* never falling

    @classmethod
    def of_profile(cls, profile: Profile) -> "ToneCurve":
        """Of any maker's RGB profile. Where its L* falls, the darker value holds for all the levels below."""
        lab = to_lab(as_rgb(LEVELS), profile, "absolute")
        lab[:, 0] = np.minimum.accumulate(lab[::-1, 0])[::-1]
        return cls(lab)

    @property
    def paper(self) -> Array:
        return self.lab[-1]

    @property
    def black(self) -> Array:
        return self.lab[0]

    @property
    def darkest_level(self) -> float:
        """The lightest level that prints full black. It is above 0 if the shadows are blocked."""
        return float(LEVELS[self.lab[:, 0] <= self.black[0] + _SAME_LIGHTNESS][-1])

    def at(self, levels: Array) -> Array:
        """(n, 3) absolute Lab."""
        return np.column_stack([np.interp(levels, LEVELS, channel) for channel in self.lab.T])

    def predict(self, rgb: Array) -> Array:
        """The absolute Lab of (n, 3) RGB on 0-1, of which the printer takes the mean."""
        return self.at(rgb.mean(axis=1))

    def level_for(self, lightness: Array) -> Array:
        """The level that prints each absolute L*. Paper white is always 1, so that it gets no ink."""
        used = LEVELS >= self.darkest_level
        levels = np.interp(lightness, self.lab[used, 0], LEVELS[used])
        return np.where(lightness >= self.paper[0] - _SAME_LIGHTNESS, 1.0, levels)

    def linear_lightness(self, shares: Array) -> Array:
        """The absolute L* that lies each share of the way from the black (0) to the paper (1)."""
        return self.black[0] + shares * (self.paper[0] - self.black[0])
