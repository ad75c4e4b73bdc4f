"""A black-and-white profile's errors. Its print error is in L* alone, since a gray level cannot change the tint."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.checks import Misreads
from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches, read_targets
from lattreg_cli.monochrome.curve import ToneCurve
from lattreg_cli.monochrome.examination import FittedWedge, examine_wedge
from lattreg_cli.monochrome.wedge import check_all_gray, is_wedge, levels_of, shortcoming, with_paper_at_the_top
from lattreg_cli.profiling.record import embedded_record
from lattreg_cli.profiling.settings import embedded_settings
from lattreg_cli.quality.assessment import Assessment
from lattreg_cli.quality.differences import Differences
from lattreg_cli.quality.evaluation import Basis, Evaluation, StandIn, chosen_rgb, on_test_patches
from lattreg_cli.quality.readings import Readings
from lattreg_cli.quality.verified_print import against_targets, check_chart_is_of, check_readings_are_of
from lattreg_cli.transform.cms import is_monochrome, sends_grays_unchanged
from lattreg_cli.transform.viewing_light import in_its_light

_MOSTLY = 0.9  # a share of the readings
_VISIBLE_DRIFT = 1.0  # mean L*


def is_wedge_test(profile: Profile, readings: Readings | None, chart: Path | None) -> bool:
    """Whether `assess_wedge` applies. A neutral mode's profile with made-up colours is known only by its test."""
    if is_monochrome(profile):
        return True
    return readings is not None and sends_grays_unchanged(profile) and is_wedge(readings.read(None, chart))


def assess_wedge(
    profile: Profile, readings: Readings | None, others: Sequence[Profile], chart: Path | None
) -> Assessment:
    """On the readings of a wedge, or of the verification wedge whose CSV is `chart`, or else by cross-validation."""
    training = in_its_light(profile).training
    if readings is None:
        return _assess_embedded(profile, training)
    patches = readings.read(training, chart)
    check_all_gray(patches)
    patches = with_paper_at_the_top(patches)
    basis, patches = _fair_test(patches, training)
    if basis == "training" and embedded_settings(profile) and not (others or chart):
        note = f"{', '.join(patches.files) or 'The test'} holds the training patches, so these are cross-validated"
        assessment = _assess_embedded(profile, training)
        return replace(assessment, evaluation=replace(assessment.evaluation, notes=(note,)))
    if basis == "training" and others:
        problem = "holds the readings that this profile was built from, which would favour it"
        raise InputError(f"{problem}; print and measure another wedge", ", ".join(patches.files) or None)

    tested = None if shortcoming(patches) else examine_wedge(patches)
    stand_in = StandIn(tested.curve.predict, spans_cube=True) if tested else StandIn(None)
    if chart:
        targets = read_targets(chart)
        check_chart_is_of(profile, None, targets)
        check_readings_are_of(targets, patches)
        evaluation = _of_tones(against_targets(profile, patches, targets, stand_in))
    else:
        evaluation = _of_tones(on_test_patches(profile, patches, stand_in, basis))
    findings = [misread.as_finding("warning", "it still counts") for misread in tested.misreads] if tested else []
    findings += _drift(evaluation, tested)
    return Assessment(
        evaluation,
        _misreads(tested) if tested else Misreads(patches),
        others=tuple(_of_tones(on_test_patches(other, patches, stand_in, basis)) for other in others),
        findings=embedded_record(profile).findings,
        test_findings=tuple(findings),
        training=training,
    )


def assessment_of_build(wedge: FittedWedge, evaluation: Evaluation, findings: Sequence[Finding]) -> Assessment:
    return Assessment(evaluation, _misreads(wedge), findings=tuple(findings), training=wedge.patches)


def cross_validate_wedge(profile: Profile, wedge: FittedWedge) -> Evaluation:
    """The errors on each step, as if that step had been left out."""
    patches, fit = wedge.patches, wedge.fit
    pull = fit.at(fit.levels) - fit.without_each_step()
    forward = Differences(ToneCurve.of_profile(profile).at(fit.levels) - pull, patches.lab)
    sent = chosen_rgb(patches.lab + pull, profile)
    printed = Differences(patches.lab, patches.lab + wedge.curve.predict(sent) - wedge.curve.predict(patches.rgb))
    return _of_tones(Evaluation(profile, patches, "cross-validation", forward, printed, wedge.curve.predict))


def _assess_embedded(profile: Profile, training: Patches | None) -> Assessment:
    if training is None or embedded_settings(profile) is None:
        problem = "was not made by lattreg, so it cannot be cross-validated"
        raise InputError(f"{problem}; give the readings of a gray wedge that it was not built from", profile.name)
    wedge = examine_wedge(training)
    return assessment_of_build(wedge, cross_validate_wedge(profile, wedge), embedded_record(profile).findings)


def _fair_test(patches: Patches, training: Patches | None) -> tuple[Basis, Patches]:
    """What kind of test the readings are, and those to score. A new reading of a training step is a fair test."""
    if training is None:
        return "test", patches
    known = set(map(tuple, _as_keys(training)))
    is_new = np.array([tuple(key) not in known for key in _as_keys(patches)])
    if is_new.mean() < 1 - _MOSTLY:
        return "training", patches
    if (~is_new).sum() >= _MOSTLY * len(known):  # the training readings are among them, and are left out
        return "test", patches.take(np.flatnonzero(is_new))
    return "test", patches


def _as_keys(patches: Patches) -> Array:
    return np.column_stack([np.rint(255 * levels_of(patches)), patches.lab.round(2)])


def _of_tones(evaluation: Evaluation) -> Evaluation:
    asked, found = evaluation.print.expected, evaluation.print.found
    printed = Differences(asked, np.column_stack([found[:, 0], asked[:, 1:]]))
    return replace(evaluation, print=printed, is_of_tones=True)


def _misreads(wedge: FittedWedge) -> Misreads:
    return Misreads(wedge.as_read, stray=frozenset(misread.indices[0] for misread in wedge.misreads))


def _drift(evaluation: Evaluation, tested: FittedWedge | None) -> list[Finding]:
    """A finding if the test's own curve lies further from the profile's than its noise explains."""
    if tested is None:
        return []
    steps = np.unique(tested.fit.levels)
    gaps = (tested.curve.at(steps) - ToneCurve.of_profile(evaluation.profile).at(steps))[:, 0]
    if np.abs(gaps).mean() < max(_VISIBLE_DRIFT, tested.fit.noise[0]):
        return []
    widest = gaps[np.abs(gaps).argmax()]
    direction = "lighter" if widest > 0 else "darker"
    seen = f"The steps print up to {abs(widest):.1f} L* {direction} than the profile expects."
    cause = "The paper, the driver's settings or the printer has changed, or the wedge was converted before printing."
    return [Finding("drift", "warning", seen, cause, "If this print is right, build a new profile from it.")]
