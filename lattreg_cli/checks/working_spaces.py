"""How like a working space a print is, which tells whether it was printed with colour management on.

Such a print shows the colours that its RGB values have in that space, and not the printer's own inks. Through a good
profile, the moderate colours match the space closely. Through any profile, the cyans have the space's greenish hue,
where cyan ink is some 30° bluer.
"""

from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.checks import thresholds
from lattreg_cli.colour import delta_e76, lift_black, to_relative
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import RGB_SPACES, built_in

_MOST_PATCHES = 2000  # any more add time, but no precision
_FEWEST_MODERATE = 4
_MIDTONES = (35.0, 85.0)  # L*


@dataclass(frozen=True)
class Likeness:
    space: str
    distance: float  # the median ΔE76 of the moderate colours from the space's
    chance: float  # by how much that may be too low, since the colours are few
    cyan_turn: float  # degrees between the cyans' hue and the space's, and more if they are few; infinite if none

    @property
    def sure_distance(self) -> float:
        return self.distance + self.chance

    @property
    def unlikeness(self) -> float:
        """Both signs in one figure, in ΔE76. A driver that imitates the space comes close in each, but not in both."""
        return self.sure_distance + min(self.cyan_turn, thresholds.MANAGED_CYAN_TURN) / thresholds.DEGREES_A_DELTA_E

    @property
    def is_certain(self) -> bool:
        return self.unlikeness < thresholds.MANAGED_CERTAIN

    @property
    def is_likely(self) -> bool:
        has_its_cyans = self.cyan_turn < thresholds.MANAGED_CYAN_TURN
        return self.sure_distance < (thresholds.MANAGED_WITH_CYANS if has_its_cyans else thresholds.MANAGED_LIKELY)


def likeness(rgb: Array, lab: Array, paper: Array, black: float) -> Likeness:
    """To the nearest working space, in any intent. `black` is the media-relative L* of the printer's black."""
    step = 1 + len(rgb) // _MOST_PATCHES
    each = (_likeness_to(space, rgb[::step], lab[::step], paper, black) for space in RGB_SPACES)
    return min(each, key=lambda like: like.sure_distance)


def _likeness_to(space: str, rgb: Array, lab: Array, paper: Array, black: float) -> Likeness:
    wanted, relative = to_lab(rgb, built_in(space)), to_relative(lab, paper)
    lightness, (chroma, hue) = wanted[:, 0], _chroma_and_hue(wanted)

    midtone_chroma = np.where(_between(lightness, _MIDTONES), chroma, np.inf)
    moderate = midtone_chroma < thresholds.MODERATE_CHROMA
    moderate[np.argsort(midtone_chroma)[:_FEWEST_MODERATE]] = True
    by_intent = (delta_e76(relative, wanted), delta_e76(relative, lift_black(wanted, 0, black)), delta_e76(lab, wanted))
    distance = min(float(np.median(errors[moderate])) for errors in by_intent)
    # Every printer's grays are near those of a working space, so they are no evidence.
    colourful = int(np.sum(moderate & (chroma > thresholds.MODERATE_CHROMA / 2)))
    chance = thresholds.MANAGED_CHANCE / np.sqrt(max(colourful, 1))

    # Cyans are picked by their RGB, since that is what makes a printer use cyan ink alone.
    red, green, blue = rgb.T
    cyan = (np.abs(green - blue) < (np.minimum(green, blue) - red) / 3) & (green > 2 / 3)
    cyan &= chroma > thresholds.MODERATE_CHROMA / 2
    turns = np.abs(_chroma_and_hue(relative)[1] - hue)[cyan]
    turn_by_chance = thresholds.DEGREES_A_DELTA_E * thresholds.MANAGED_CHANCE / max(len(turns), 1)
    return Likeness(space, distance, chance, float(np.median(turns) + turn_by_chance) if len(turns) else np.inf)


def _chroma_and_hue(lab: Array) -> tuple[Array, Array]:
    return np.hypot(lab[:, 1], lab[:, 2]), np.degrees(np.arctan2(lab[:, 2], lab[:, 1])) % 360


def _between(values: Array, limits: tuple[float, float]) -> np.ndarray:
    return (values > limits[0]) & (values < limits[1])
