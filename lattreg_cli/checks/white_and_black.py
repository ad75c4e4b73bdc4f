"""The readings of paper white and of black, which set the scale of the whole profile.

A true one can lie 20 ΔE from what the other patches predict, since drivers jump at the ends of their range. So it is
left out only if it cannot be true. If it is merely doubtful, it is kept, and the user is warned.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.inference import lengths
from lattreg_cli.checks.outliers import outlier_limit
from lattreg_cli.checks.places import in_file
from lattreg_cli.checks.state import ScreeningState
from lattreg_cli.colour import delta_e76
from lattreg_cli.findings import Finding
from lattreg_cli.model.base import Base

_REMEDIES = {
    "paper white": "Look at the patch, and measure it again. Any bare part of the sheet will do.",
    "black": "Measure it again. If it reads the same, choose a media setting in the driver that lays down less ink.",
}


def kept_readings(state: ScreeningState) -> Mask:
    """The trusted readings, but with every white and black that can be true."""
    patches, kept = state.patches, state.consensus.trusted.copy()
    limit = outlier_limit(state.consensus.spread)
    is_far = lengths(state.errors_at_ends) > np.where(state.in_bad_run, limit, limit.clip(thresholds.IMPOSSIBLE_ERROR))
    is_outshone = patches.is_white & (below_tints(state) > thresholds.WHITE_BELOW_TINTS)
    for end, lighter_is_right in ((patches.is_white, True), (patches.is_black, False)):
        possible = end & state.present & ~is_far & ~is_outshone
        if (possible & state.usable).any():
            possible &= state.usable
        kept[end] = False
        kept[possible] = _agreeing(patches.lab[possible], lighter_is_right)
    return kept


def below_tints(state: ScreeningState) -> Array:
    """The L* by which each reading is darker than the two palest printed patches. Ink adds no light."""
    lightness = state.patches.lab[:, 0]
    return np.sort(lightness[state.consensus.trusted & ~state.patches.is_white])[-2] - lightness


def _agreeing(lab: Array, lighter_is_right: bool) -> Mask:
    """Which readings of one colour agree with their median. Of two, the lighter white or the darker black is right."""
    if len(lab) < 2:
        return np.ones(len(lab), bool)
    lighter, darker = lab[lab[:, 0].argmax()], lab[lab[:, 0].argmin()]
    right = lighter if lighter_is_right else darker
    if len(lab) > 2:
        right = np.median(lab, axis=0)
    gaps = lengths(lab - right)
    return gaps <= thresholds.SAME_COLOUR + thresholds.OUTLIER_SCORE * np.quantile(gaps, 0.5, method="lower")


def doubt_scores(state: ScreeningState) -> Array:
    """By how many spreads each white is stained, and each black pale. Stains darken paper, and turn it yellow."""
    lightness, _, yellowness = state.errors_at_ends.T
    stain = np.hypot(lightness.clip(max=0), yellowness.clip(min=0))
    return (np.where(state.patches.is_white, stain, lightness) - thresholds.SAME_COLOUR) / state.consensus.spread


def estimated_ends(state: ScreeningState, kept: Mask) -> Iterator[Finding]:
    for name, end in (("paper white", state.patches.is_white), ("black", state.patches.is_black)):
        if end.any() and not (end & kept).any():
            seen = f"No sound reading of {name} is left, so {name} is only an estimate."
            yield _warning(name, seen, np.flatnonzero(end).tolist())


def doubtful_ends(state: ScreeningState, kept: Mask, bases: Sequence[Base]) -> Iterator[Finding]:
    """A warning for a white or black that is off, and that neither a second reading nor a base bears out."""
    patches, scores = state.patches, doubt_scores(state)
    ends = (("paper white", patches.is_white, "darker or yellower"), ("black", patches.is_black, "lighter"))
    for name, end, way in ends:
        if np.sum(end & kept) != 1:
            continue
        index = int(np.argmax(end & kept))
        lab, rgb = patches.lab[index], patches.rgb[[index]]
        is_borne_out = any(delta_e76(lab, base.predict(rgb)[0]) < thresholds.SAME_COLOUR for base in bases)
        is_yellow = patches.is_white[index] and lab[2] > thresholds.YELLOW_PAPER
        if scores[index] > (thresholds.DOUBT_IF_YELLOW if is_yellow else thresholds.DOUBTFUL_END) and not is_borne_out:
            reading = f"{patches.label(index)}, the only {name}, reads Lab {lab[0]:.1f}, {lab[1]:.1f}, {lab[2]:.1f}"
            seen = f"{reading}, which is {way} than the other patches predict. It was kept."
            yield _warning(name, in_file(patches, index, seen), [index])


def _warning(name: str, seen: str, indices: list[int]) -> Finding:
    cause = "The patch may be marked or misread, and the profile's whole scale rests on it."
    return Finding("misread", "warning", seen, cause, _REMEDIES[name], tuple(indices))
