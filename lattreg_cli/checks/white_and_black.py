"""The readings of paper white and of black, which set the scale of the whole profile.

A true one can lie 20 ΔE from what the other patches predict, since drivers jump at the ends of their range. So it is
left out only if it cannot be true. If it is merely doubtful, it is kept, and the user is warned.
"""

from collections.abc import Sequence

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.inference import lengths
from lattreg_cli.checks.outliers import outlier_limit
from lattreg_cli.checks.places import in_file
from lattreg_cli.checks.state import ScreeningState
from lattreg_cli.findings import Finding
from lattreg_cli.model.base import Base


def kept_readings(state: ScreeningState) -> Mask:
    """The trusted readings, but with every white and black that can be true."""
    patches, kept = state.patches, state.consensus.trusted.copy()
    is_far = lengths(errors_at_ends(state)) > outlier_limit(state.consensus.spread).clip(thresholds.IMPOSSIBLE_ERROR)
    is_outshone = patches.is_white & (below_tints(state) > thresholds.WHITE_BELOW_TINTS)
    for end, lighter_is_right in ((patches.is_white, True), (patches.is_black, False)):
        possible = end & state.present & ~is_far & ~is_outshone
        if (possible & state.usable).any():
            possible &= state.usable
        kept[end] = False
        kept[possible] = _agreeing(patches.lab[possible], lighter_is_right)
    return kept


def errors_at_ends(state: ScreeningState) -> Array:
    """(n, 3): each reading less what is predicted without any white or black."""
    neighbours, ends = state.consensus.neighbours, state.patches.is_white | state.patches.is_black
    return neighbours.trusting(neighbours.trusted & ~ends).errors(state.consensus.departures)


def below_tints(state: ScreeningState) -> Array:
    """The L* by which each reading is darker than the two palest printed patches. Ink adds no light."""
    lightness = state.patches.lab[:, 0]
    return np.sort(lightness[state.consensus.trusted & ~state.patches.is_white])[-2] - lightness


def _agreeing(lab: Array, lighter_is_right: bool) -> Mask:
    """Which readings of one colour agree with their median. Of two, the lighter white or the darker black is right."""
    if len(lab) < 2:
        return np.ones(len(lab), bool)
    lighter, darker = lab[lab[:, 0].argmax()], lab[lab[:, 0].argmin()]
    right = np.median(lab, axis=0) if len(lab) > 2 else lighter if lighter_is_right else darker
    gaps = lengths(lab - right)
    return gaps <= outlier_limit(np.quantile(gaps, 0.5, method="lower"))


def doubt_scores(state: ScreeningState) -> Array:
    """By how many spreads each white is stained, and each black pale. Stains darken paper, and turn it yellow."""
    lightness, _, yellowness = errors_at_ends(state).T
    stain = np.hypot(lightness.clip(max=0), yellowness.clip(min=0))
    return (np.where(state.patches.is_white, stain, lightness) - thresholds.OUTLIER_ERROR) / state.consensus.spread


def white_and_black_findings(state: ScreeningState, kept: Mask, bases: Sequence[Base]) -> list[Finding]:
    """A warning for a white or black that is only an estimate, or that is doubtful and has nothing to bear it out."""
    patches, scores, findings = state.patches, doubt_scores(state), []
    for name, end, at in (("paper white", patches.is_white, 1.0), ("black", patches.is_black, 0.0)):
        readings = np.flatnonzero(end & kept).tolist()
        if end.any() and not readings:
            seen = f"no sound reading of {name} is left, so {name} is only an estimate."
            findings.append(_warning(state, seen, np.flatnonzero(end).tolist()))
        if len(readings) != 1:
            continue
        lab = patches.lab[readings[0]]
        in_bases = [base.predict(np.full((1, 3), at))[0] for base in bases]
        is_vouched_for = any(np.linalg.norm(lab - other) < thresholds.OUTLIER_ERROR for other in in_bases)
        is_yellow = at == 1 and lab[2] > thresholds.YELLOW_PAPER
        limit = thresholds.DOUBT_IF_YELLOW if is_yellow else thresholds.DOUBTFUL_END
        if scores[readings[0]] > limit and not is_vouched_for:
            way = "darker or yellower" if at else "lighter"
            reading = f"{patches.label(readings[0])}, reads Lab {lab[0]:.1f}, {lab[1]:.1f}, {lab[2]:.1f}"
            seen = f"the only {name}, {reading}, which is {way} than the other patches predict. It was kept."
            findings.append(_warning(state, seen, readings))
    return findings


def _warning(state: ScreeningState, seen: str, indices: list[int]) -> Finding:
    cause = "The patch may be marked, and the profile's whole scale rests on it."
    remedy = "Look at the patch, and measure it again. For white, any bare part of the sheet will do."
    return Finding("misread", "warning", in_file(state.patches, indices[0], seen), cause, remedy, tuple(indices))
