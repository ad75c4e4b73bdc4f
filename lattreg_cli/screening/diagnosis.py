"""Why the readings of a test print differ from what a profile predicts for them."""

from dataclasses import replace

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.findings import Finding
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.screening.blame import Ruling, describe_change
from lattreg_cli.screening.effects import colour_fields, estimate
from lattreg_cli.screening.inks import too_much_ink, weaker_than
from lattreg_cli.screening.managed import likeness, managed_finding, managed_part
from lattreg_cli.screening.slips import routes
from lattreg_cli.screening.stretches import stretches
from lattreg_cli.screening.unevenness import Residuals, find_effects

_LEAST_DRIFT = 1.5  # mean ΔE76 of the smooth part of the difference
_LEAST_EVIDENCE = 10.0  # log Bayes factor
_GROSS, _FEW = 6.0, 50  # a median ΔE76 that needs no evidence, on charts too small to give any
_WEAK = 0.94  # as a share of the profile's ink
_NEARER = 0.7  # a managed print is at most this share as far from a working space as from the profile
_OTHER_PAPER = 2.0  # ΔE76 between the whites
_SHADOW, _FEWEST_SHADOWS = 35.0, 6  # the L* below which shadows lie, and how many patches there must be
_FLATTENED = 0.45  # the share of their contrast that over-inked shadows keep at most


def diagnose(patches: Patches, base: Base) -> tuple[Finding, ...]:
    """The likely causes of a print's errors, or none if it is sound. Nothing is corrected or refused.

    `base` is the profile. The readings must be in the right order, and need not span the cube.
    """
    rgb, count = patches.rgb, len(patches)
    difference, fields = patches.lab - base.predict(rgb), colour_fields(rgb, base.predict)
    black = float(base.relative(np.zeros((1, 3)))[0, 0])
    residuals = Residuals(difference, np.ones(count), np.ones(count, bool), fields)
    shared = _shared_change(residuals)
    effects = find_effects(replace(residuals, values=difference - shared), stretches(patches, routes(patches)))
    if part := managed_part(patches, effects, base.paper, black):
        return (part,)
    # The part that is nearer to the profile is taken to be right.
    rulings = [Ruling.against(effect, fields, difference) for effect in effects]
    findings = [ruling.observation(patches) for ruling in rulings]
    lab = patches.lab - sum(ruling.correction for ruling in rulings)
    shared = _shared_change(replace(residuals, values=lab - base.predict(rgb))) if rulings else shared
    if np.linalg.norm(shared, axis=1).mean() > _LEAST_DRIFT:
        findings.insert(0, _cause(patches.corrected(lab), base, black, shared))
    return tuple(findings)


def _shared_change(residuals: Residuals) -> Array:
    """(n, 3): the smooth part of the residuals, or nothing if that may be chance. Gross residuals count whole."""
    if np.median(np.linalg.norm(residuals.values, axis=1)) > _GROSS and len(residuals.values) < _FEW:
        return residuals.values
    fit = estimate(residuals.fields, residuals.values, residuals.scaled_spread(residuals.values))
    spread = residuals.scaled_spread(fit.remainder)
    fit, nothing = (estimate(share * residuals.fields, residuals.values, spread) for share in (1, 0))
    return (residuals.values - fit.remainder) * (fit.evidence - nothing.evidence > _LEAST_EVIDENCE)


def _cause(patches: Patches, base: Base, black: float, shared: Array) -> Finding:
    rgb, lab, white = patches.rgb, patches.lab, patches.is_white
    paper = np.median(lab[white], axis=0) if white.any() else base.paper
    relative, expected = to_relative(lab, paper), base.relative(rgb)
    like = likeness(rgb, lab, paper, black)
    if not like.is_clear and (weak := weaker_than(base.relative, base.name, rgb, relative, _WEAK)):
        return weak
    is_nearer = like.distance < _NEARER * np.median(delta_e76(relative, expected))
    if like.is_clear or (like.is_likely and is_nearer):
        return managed_finding(like, is_sure=True)
    shadows = expected[:, 0] < black + _SHADOW
    if shadows.sum() >= _FEWEST_SHADOWS and shared[:, 0].mean() < 0:
        (spread, kept), _ = np.cov(expected[shadows, 0], relative[shadows, 0])
        if kept < _FLATTENED * spread:
            return too_much_ink(f"The shadows keep only {max(kept / spread, 0):.0%} of their contrast.")
    size = np.linalg.norm(shared, axis=1).mean()
    seen = f"The whole print is {size:.1f} ΔE from what the profile predicts ({describe_change(shared)})."
    cause = "The printer has changed since it was profiled, or the driver's settings are not the same."
    if (gap := delta_e76(paper, base.paper)) > _OTHER_PAPER:
        cause = f"The paper is {gap:.1f} ΔE from the profile's, so it may be another paper, or measured in another way."
    remedy = "Check the paper and the driver's settings. If they are right, measure a small chart and use --base."
    return Finding("drift", "warning", seen, cause, remedy)
