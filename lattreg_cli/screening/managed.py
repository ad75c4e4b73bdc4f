"""Whether a chart was printed with colour management on.

Such a print shows the colours that its RGB values have in a working space, and not the printer's own inks. Through a
good profile, the moderate colours match that space closely. Through any profile, the cyans have that space's greenish
hue, where cyan ink is some 30° bluer.
"""

from bisect import bisect
from dataclasses import dataclass, replace

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76, lift_black, to_relative
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.findings import Finding
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.screening.places import in_file, run_name
from lattreg_cli.screening.unevenness import Unevenness
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import RGB_SPACES, built_in

_MODERATE_CHROMA, _MODERATE_LIGHTNESS = 40.0, (35.0, 85.0)  # colours that any printer can print
_FEWEST_MODERATE = 4
_CYAN_HUES, _CYAN_CHROMA, _CYAN_LIGHTNESS = (180.0, 222.0), 20.0, 70.0  # in the working space
_ENOUGH_CYAN = 45.0  # the cyans' total chroma: that of one solid, or of two tints
# Degrees by which cyans lean towards blue. Profiles give 0 to 12, a driver that imitates sRGB 9, and inks 21 or more.
_NO_LEAN, _MANAGED_LEAN = 5.0, 13.0
# For each of those leans and for any other: the median ΔE76 of the moderate colours from the working space, under which
# a print is clearly managed, and likely to be. That driver reaches 2.8, and other printers 3.8.
_CLEAR, _LIKELY = (3.4, 2.8, 1.5), (14.0, 14.0, 3.0)
_CHANCE = 3.0  # ΔE76 by which the median of one patch may come closer by luck; it falls with the root of their number
_MOST_PATCHES = 2000  # any more add nothing
_PROFILE_SAMPLES = 300
_LEAST_CONTRAST = 1.5  # ΔE76 by which a managed part of a chart is nearer to the working space than the rest
_CLOSE_PART = 3.3  # ΔE76 from the working space, within which such a part needs no other sign
_FEWEST_IN_A_PART, _LEAST_REST = 60, 0.1  # patches in that part, and the share of the chart that the rest must be


@dataclass(frozen=True)
class Likeness:
    """How like a working space a print is."""

    space: str
    distance: float  # median ΔE76 of the moderate colours
    lean: float  # degrees by which the cyans are bluer; infinite if the chart has too few
    luck: float  # how much of the closeness may be chance

    @property
    def is_clear(self) -> bool:
        return self._is_within(_CLEAR)

    @property
    def is_likely(self) -> bool:
        return self._is_within(_LIKELY)

    def _is_within(self, limits: tuple[float, ...]) -> bool:
        return bool(self.distance + self.luck < limits[bisect((_NO_LEAN, _MANAGED_LEAN), self.lean)])


def likeness(rgb: Array, lab: Array, paper: Array, black: float) -> Likeness:
    """To the nearest working space, in any intent. `black` is the media-relative L* of the printer's black."""
    step = 1 + len(rgb) // _MOST_PATCHES
    rgb, lab = rgb[::step], lab[::step]
    relative, best = to_relative(lab, paper), Likeness(RGB_SPACES[0], np.inf, np.inf, 0)
    for space in RGB_SPACES:
        wanted = to_lab(rgb, built_in(space))
        chroma, hue = _polar(wanted)
        moderate = (chroma < _MODERATE_CHROMA) & _within(wanted[:, 0], _MODERATE_LIGHTNESS)
        if moderate.sum() < _FEWEST_MODERATE:
            moderate[
                np.argsort(np.where(_within(wanted[:, 0], _MODERATE_LIGHTNESS), chroma, np.inf))[:_FEWEST_MODERATE]
            ] = True
        intents = ((relative, wanted), (relative, lift_black(wanted, 0, black)), (lab, wanted))
        distance = min(float(np.median(delta_e76(*pair)[moderate])) for pair in intents)
        if distance < best.distance:
            cyan = _within(hue, _CYAN_HUES) & (chroma > _CYAN_CHROMA) & (wanted[:, 0] > _CYAN_LIGHTNESS)
            lean = (
                float(np.median(np.abs(_polar(relative)[1] - hue)[cyan]))
                if chroma[cyan].sum() > _ENOUGH_CYAN
                else np.inf
            )
            # Every printer's grays are near those of a working space, so they do not count as evidence.
            colourful = np.sum(moderate & (chroma > _CYAN_CHROMA / 2))
            best = Likeness(space, distance, lean, _CHANCE / np.sqrt(max(colourful, 1)))
    return best


def profile_likeness(base: Base) -> Likeness:
    rgb = quasi_random_rgb(_PROFILE_SAMPLES)
    return likeness(rgb, base.predict(rgb), base.paper, float(base.relative(np.zeros((1, 3)))[0, 0]))


def managed_part(patches: Patches, effects: list[Unevenness], paper: Array, black: float) -> Finding | None:
    """The finding, if colour management is what sets an uneven part of the chart apart from the rest."""
    parts = [effect.stretch for effect in effects if not effect.stretch.slope]
    # On an ordered chart, only the edges of such a part may show.
    parts += [replace(part, start=0, stop=end) for part in parts for end in (part.start, part.stop)]
    for part in parts:
        sides = [part.runs(inside) for inside in (True, False)]
        if not 0 < len(part.patches) < len(part.route.patches):
            continue
        rows = [np.concatenate(side) for side in sides]
        likes = [likeness(patches.rgb[each], patches.lab[each], paper, black) for each in rows]
        own = int(likes[1].distance < likes[0].distance)
        differs = likes[1 - own].distance > likes[own].distance + _LEAST_CONTRAST and not likes[1 - own].is_likely
        is_sizeable = len(rows[own]) >= _FEWEST_IN_A_PART and len(rows[1 - own]) > _LEAST_REST * len(patches)
        if (likes[own].is_likely or likes[own].distance < _CLOSE_PART) and differs and is_sizeable:
            place = " and ".join(run_name(patches, run.tolist()) for run in sides[own])
            return managed_finding(
                likes[own], True, in_file(patches, int(rows[own][0]), place), tuple(rows[own].tolist())
            )
    return None


def managed_finding(like: Likeness, is_sure: bool, place: str = "", indices: tuple[int, ...] = ()) -> Finding:
    """`place` names the part of the chart that was managed, if it was not all of it."""
    subject = f"{place} print unlike the rest of the chart, and" if place else "The chart's colours"
    seen = f"{subject} are those of {like.space} (to {like.distance:.1f} ΔE), not those of the printer's inks."
    remedy = "Print the chart again with colour management off in both the program and the driver."
    if is_sure:
        cause = f"{'That part' if place else 'It'} was printed with colour management on."
        return Finding("colour-managed", "fatal", seen, cause, remedy, indices)
    cause = "Either it was printed with colour management on, or the driver imitates that space by itself."
    remedy = "Check that colour management was off in both the program and the driver, and if not, print it again."
    return Finding("colour-managed", "warning", seen, cause, remedy, indices)


def _polar(lab: Array) -> tuple[Array, Array]:
    return np.hypot(lab[:, 1], lab[:, 2]), np.degrees(np.arctan2(lab[:, 2], lab[:, 1])) % 360


def _within(values: Array, limits: tuple[float, float]) -> np.ndarray:
    return (values > limits[0]) & (values < limits[1])
