"""Everything that is checked of a measured chart before a profile is built from it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.findings import Finding
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.screening.evening import even_out
from lattreg_cli.screening.inks import gray_cast, over_inked, shows_inks, weak_ink, weaker_than
from lattreg_cli.screening.managed import likeness, managed_finding, profile_likeness
from lattreg_cli.screening.rough import FEW_PATCHES
from lattreg_cli.screening.screen import Screening
from lattreg_cli.screening.sifting import Sifting

# The mean held-out ΔE76 that is doubtful: twice a noisy laser printer's. Below so many patches it rises as this power.
_DOUBTFUL_ERROR, _FULL_CHART, _ERROR_GROWTH = 4.0, 400, 0.42
_TOO_CLOSE_FOR_INK = 8.0  # median ΔE76 from a working space; a weak ink takes a print further from all of them
_SAME_PAPER, _SAME_BLACK = 1.5, 4.0  # ΔE76 between the whites, and L* between the blacks


@dataclass(frozen=True)
class Examination:
    as_read: Patches
    screening: Screening
    model: PrinterModel  # fitted to `screening.patches`
    findings: tuple[Finding, ...]  # the fatal ones first


def examine(patches: Patches, bases: Sequence[Base] = (), accept: Collection[str] = ()) -> Examination:
    """Put the readings right where that can be done, fit the printer model, and say what was wrong with the print.

    Raises InputError where the readings do not belong to the chart.
    """
    with threadpool_limits(1):  # the matrices are too small for more threads to pay
        sifting = Sifting.of(patches, bases)
        sifting.check_like_a_printer()
        sifting = sifting.fitted()
        alike = [base for base in bases if _is_same_paper(base, sifting.model)]
        sifting, findings = even_out(sifting, alike, "colour-managed" in accept)
        sifting = sifting.without_bad_runs().reviewed()
        if not _is_ruined(findings):
            sifting.check_predictable()
        if not _is_ruined(findings, accept) and all(finding.kind != "colour-managed" for finding in findings):
            findings += filter(None, [_whole_print(sifting, alike)])
    screening = Screening.of(sifting)
    findings += [repair.as_finding() for repair in screening.repairs]
    # A ruined print is hard to predict, so its misfits would only distract from the cause.
    if not _is_ruined(findings, accept):
        if not _is_ruined(findings):
            sifting.check_enough_left()
        findings += [outlier.as_finding() for outlier in screening.outliers]
        findings += _poor_fit(screening.patches, sifting.model)
    findings.sort(key=lambda finding: finding.severity != "fatal")
    return Examination(patches, screening, sifting.model, tuple(findings))


def _is_ruined(findings: list[Finding], accept: Collection[str] = ()) -> bool:
    return any(finding.severity == "fatal" and finding.kind not in accept for finding in findings)


def _is_same_paper(base: Base, model: PrinterModel) -> bool:
    same_black = abs(base.relative(np.zeros((1, 3)))[0, 0] - model.black_lightness) < _SAME_BLACK
    return bool(same_black and delta_e76(base.paper, model.paper) < _SAME_PAPER)


def _whole_print(sifting: Sifting, alike: Sequence[Base]) -> Finding | None:
    """What is wrong with the print as a whole. Each of these faults would pass for the next, so only one is named."""
    model, rgb, lab = sifting.model, sifting.patches.rgb[sifting.trusted], sifting.patches.lab[sifting.trusted]
    relative, noise = to_relative(lab, model.paper), float(np.abs(lab - model.held_out).mean())

    def distance(base: Base) -> float:
        return float(np.median(delta_e76(base.relative(rgb), relative)))

    like = likeness(rgb, lab, model.paper, model.black_lightness)
    if like.is_clear:
        return managed_finding(like, is_sure=True)
    weak = weak_ink(model.relative, noise) if shows_inks(rgb) else None
    if sifting.bases:
        nearest = min(sifting.bases, key=distance)
        if by_base := weaker_than(nearest.relative, nearest.name, rgb, relative):
            return weak if weak and weak.severity == "fatal" else by_base
    # Managed cyans are pale, and so pass for a weak ink. But among a few cyans, a weak magenta passes for management.
    cast = gray_cast(model.relative, noise) if like.distance > _TOO_CLOSE_FOR_INK else None
    if like.is_likely and not (cast and (cast.severity == "fatal" or len(rgb) < FEW_PATCHES)):
        # A profile for the same paper shows whether the driver does this by itself.
        is_own_doing = any(distance(base) < like.distance or profile_likeness(base).is_likely for base in alike)
        return None if is_own_doing else managed_finding(like, is_sure=bool(alike))
    return weak or (over_inked(model.relative, rgb, relative, noise) if shows_inks(rgb) else None)


def _poor_fit(patches: Patches, model: PrinterModel) -> list[Finding]:
    error = delta_e76(patches.lab, model.held_out).mean()
    if error <= _DOUBTFUL_ERROR * max(1, _FULL_CHART / len(patches)) ** _ERROR_GROWTH:
        return []
    seen = f"The patches predict one another poorly (to {error:.1f} ΔE), so this profile may be inaccurate."
    cause = "The print or the readings are noisy, or the patches are too few for this printer."
    remedy = "Check that the print was dry and the instrument calibrated, or print more patches."
    return [Finding("poor-fit", "warning", seen, cause, remedy)]
