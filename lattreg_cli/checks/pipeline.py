"""The steps of the checks, in their order. docs/checks.md maps them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from lattreg_cli.arrays import Array, Printer
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.change import explain_change
from lattreg_cli.checks.corrections import corrections_for
from lattreg_cli.checks.inference import lengths
from lattreg_cli.checks.layout import Region, regions
from lattreg_cli.checks.mismatch import check_few_are_bad, check_most_are_kept, check_readings_belong
from lattreg_cli.checks.misreads import Misreads, Screening, counted_finding, outlier_findings
from lattreg_cli.checks.state import ScreeningState
from lattreg_cli.checks.uniformity import RegionSearch, Unevenness, why_unevenness_is_unchecked
from lattreg_cli.checks.white_and_black import doubtful_ends, estimated_ends, kept_readings
from lattreg_cli.checks.whole_print import change_finding, managed_part, poor_fit_finding, whole_print_finding
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding, Kind
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.model.printer import PrinterModel, fit_printer_model
from lattreg_cli.profiling.coverage import MIN_COLOURS_WITH_BASE, spans_cube


@dataclass(frozen=True)
class Examination:
    as_read: Patches
    screening: Screening
    model: PrinterModel  # fitted to `screening.patches`
    findings: tuple[Finding, ...]  # the fatal ones first
    unevenness_unchecked: str  # a sentence that says why, if a fade along the chart could have hidden


def examine(patches: Patches, bases: Sequence[Base] = (), accept: Collection[str] = ()) -> Examination:
    """Put the readings right where that can be done, fit the printer model, and say what was wrong with the print.

    Raises InputError where the readings do not belong to the chart.
    """
    with threadpool_limits(1):  # the matrices are too small for more threads to pay
        state, findings = screen_readings(patches, bases, accept)
        kept, screening, model = kept_readings(state), Screening.of(state), _fitted(state, bases)
        estimates, doubts = list(estimated_ends(state, kept)), list(doubtful_ends(state, kept, bases))
        if not _is_fatal(findings, accept) and not _has(findings, "colour-managed"):
            trusts_black = not any(patches.is_black[each.indices[0]] for each in (*estimates, *doubts))
            findings += filter(None, [whole_print_finding(screening.patches, model, _comparable(bases), trusts_black)])
        findings += [repair.as_finding() for repair in screening.repairs]
        # A ruined print is hard to predict, so its misfits would only distract from the cause.
        if not _is_fatal(findings):
            check_few_are_bad(state, kept)
        if not _is_fatal(findings, accept):
            check_most_are_kept(patches, kept)
            findings += [*outlier_findings(state, screening), *estimates]
            if not _has(findings, "weak-ink"):  # which makes black pale
                findings += doubts
            findings += filter(None, [poor_fit_finding(screening.patches, model)])
        unchecked = why_unevenness_is_unchecked(state.consensus, state.orders[0])
    findings.sort(key=lambda finding: finding.severity != "fatal")
    return Examination(patches, screening, model, tuple(findings), unchecked)


def screen_readings(
    patches: Patches, bases: Sequence[Base] = (), accept: Collection[str] = ()
) -> tuple[ScreeningState, list[Finding]]:
    """The chart in its right order and evened out, with its outliers marked, and the findings on its unevenness."""
    state = ScreeningState.in_order(patches, [base.predict for base in bases])
    check_readings_belong(state)
    return _evened_out(state, bases, "colour-managed" in accept)


@dataclass(frozen=True)
class ExaminedTest:
    scored: Patches  # in the right order
    trusted: Patches  # the same without the outliers, for fitting a model
    misreads: Misreads
    findings: tuple[Finding, ...]


def examine_test(patches: Patches, profile: Base, stated_error: float) -> ExaminedTest:
    """The same steps for a print that tests a profile. Only slips are put right, and the rest is reported.

    `stated_error` is the mean ΔE76 by which the profile is known to miss a sound print.
    """
    state = _test_in_order(patches, profile)
    if state is None:
        return ExaminedTest(patches, patches, Misreads(patches), _test_findings(patches, profile, stated_error, [], []))
    screening = Screening.of(state)
    scored = state.patches.take(np.flatnonzero(state.present))
    findings = _test_findings(state.patches, profile, stated_error, *find_regions(state, state, profile.predict))
    # A fault of the print makes true readings look stray.
    strays = screening.outliers if all(finding.kind == "drift" for finding in findings) else ()
    findings += (
        *(repair.as_finding() for repair in screening.repairs),
        *(counted_finding(patches, each) for each in strays),
    )
    return ExaminedTest(scored, screening.patches, Misreads.of(patches, screening), findings)


def _test_in_order(patches: Patches, profile: Base) -> ScreeningState | None:
    """None if the readings are too few, or too alike, to predict one another."""
    if len(distinct_rgb(patches.rgb)[0]) < MIN_COLOURS_WITH_BASE:
        return None
    state = ScreeningState.in_order(patches, [profile.predict])
    try:
        check_readings_belong(state)
    except InputError:
        if spans_cube(patches):
            raise
        return None
    return state


def _test_findings(
    patches: Patches, profile: Base, stated_error: float, found: Sequence[Unevenness], bad_runs: Sequence[Region]
) -> tuple[Finding, ...]:
    if profile.other_light:
        return ()
    if part := managed_part(patches, found, bad_runs, profile.predict):
        return (part,)
    expected = profile.predict(patches.rgb)
    corrections = corrections_for(found, patches, profile.predict, patches.lab - expected, is_test=True)
    # A rough profile's own error looks like drift, and on a chart that is in order of colour, like an uneven print.
    usual, errors = thresholds.USUAL_EXCESS * stated_error, lengths(patches.lab - expected)
    observed = [correction.observation(patches) for correction in corrections]
    findings = tuple(finding for finding in observed if errors[list(finding.indices)].mean() > usual)
    lab = patches.lab - sum(correction.shift(patches) for correction in corrections)
    change = explain_change(patches.rgb, expected, lab, profile)
    if not change.is_beyond_noise or change.size < thresholds.TOLERABLE:
        return findings
    whole = change_finding(change, profile)
    return findings if whole.kind == "drift" and errors.mean() < usual else (whole, *findings)


def find_regions(
    as_read: ScreeningState, state: ScreeningState, printer: Printer
) -> tuple[list[Unevenness], list[Region]]:
    """The uneven regions and the runs of bad readings. `state` may be `as_read` with earlier corrections."""
    errors = state.consensus.neighbours.errors(as_read.consensus.departures)
    search = RegionSearch(state.consensus, errors, state.usable, printer)
    found, bad_runs = search.find(regions(state.patches, state.orders), state.orders)
    return found, [*state.bad_runs, *bad_runs]


def _evened_out(
    as_read: ScreeningState, bases: Sequence[Base], accepts_managed: bool
) -> tuple[ScreeningState, list[Finding]]:
    """The chart without its unevenness and its runs of bad readings, and the findings on the unevenness."""
    patches, state, printer = as_read.patches, as_read, as_read.consensus.smooth
    for is_first_pass in (True, False):
        found, bad_runs = find_regions(as_read, state, printer)
        if is_first_pass and (part := managed_part(patches, found, bad_runs, printer)):
            return _without_lesser_part(as_read, part, accepts_managed), [part]
        if not found:
            return (as_read.revised(bad_runs=bad_runs) if bad_runs else as_read), []
        corrections = corrections_for(found, patches, printer, _from_base(patches, bases))
        lab = patches.lab - sum(correction.shift(patches) for correction in corrections)
        state = as_read.revised(patches=patches.corrected(lab), bad_runs=bad_runs)
        if is_first_pass:  # the model knows better than a polynomial which way each fault moves each colour
            printer = _fitted(state, bases).predict
    return state, [correction.finding(patches) for correction in corrections]


def _from_base(patches: Patches, bases: Sequence[Base]) -> Array | None:
    """The readings less the nearest base."""
    differences = [patches.lab - base.predict(patches.rgb) for base in _comparable(bases)]
    return min(differences, key=lambda difference: np.median(lengths(difference)), default=None)


def _without_lesser_part(state: ScreeningState, managed: Finding, accepts_managed: bool) -> ScreeningState:
    """Of two equal parts, the managed one is kept only if the user accepts colour management."""
    is_managed = np.isin(np.arange(len(state.patches)), managed.indices)
    keeps_managed = is_managed.mean() > 1 / 2 or (is_managed.mean() == 1 / 2 and accepts_managed)
    return state.revised(present=state.present & (is_managed == keeps_managed))


def _fitted(state: ScreeningState, bases: Sequence[Base]) -> PrinterModel:
    kept = kept_readings(state)
    return fit_printer_model(state.patches.rgb[kept], state.patches.lab[kept], bases)


def _comparable(bases: Sequence[Base]) -> list[Base]:
    return [base for base in bases if not base.other_light]


def _has(findings: Sequence[Finding], kind: Kind) -> bool:
    return any(finding.kind == kind for finding in findings)


def _is_fatal(findings: Sequence[Finding], accept: Collection[str] = ()) -> bool:
    return any(finding.severity == "fatal" and finding.kind not in accept for finding in findings)
