"""From files to evaluations: which test is fair, given the profiles and the readings at hand."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lattreg_cli.checks import Examination, ExaminedTest, Misreads
from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import (
    Patches,
    embedded_measurements,
    read_targets,
)
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.model.storage import stored_model
from lattreg_cli.profiling.build import build_from_model
from lattreg_cli.profiling.coverage import MIN_COLOURS_WITH_BASE
from lattreg_cli.profiling.record import Record
from lattreg_cli.profiling.settings import embedded_settings
from lattreg_cli.quality.evaluation import Evaluation, cross_validate, on_test_patches
from lattreg_cli.quality.fairness import find_overlap, fit_stand_in, has_repeated_chart
from lattreg_cli.quality.profile_checks import examine_against, of_a_verification, record_of
from lattreg_cli.quality.readings import Readings
from lattreg_cli.quality.verified_print import against_targets, check_chart_is_of, check_readings_are_of
from lattreg_cli.transform.viewing_light import LitProfile

_MEASURE_ANOTHER = "print and measure another chart, such as the one from `lattreg chart --verify`"


@dataclass(frozen=True)
class Assessment:
    evaluation: Evaluation
    misreads: Misreads
    others: tuple[Evaluation, ...] = ()  # of the profiles that it is compared with
    findings: tuple[Finding, ...] = ()  # on the chart that the profile was built from
    remarks: tuple[str, ...] = ()  # sentences on the base profile, and on whether more patches would pay
    test_findings: tuple[Finding, ...] = ()  # on the print that tests it
    training: Patches | None = None  # the readings that it was built from, where they are known
    unevenness_unchecked: str = ""  # a sentence that says why, if the evenness of its chart could not be checked

    @classmethod
    def of_build(
        cls,
        examination: Examination,
        evaluation: Evaluation,
        findings: Iterable[Finding] | None = None,
        remarks: Iterable[str] = (),
    ) -> "Assessment":
        """Of a profile that has just been built. `findings` are all of the build's, by default the examination's."""
        misreads = Misreads.of(examination.as_read, examination.screening)
        found = tuple(examination.findings if findings is None else findings)
        return cls(
            evaluation,
            misreads,
            findings=found,
            remarks=tuple(remarks),
            training=evaluation.patches,
            unevenness_unchecked=examination.unevenness_unchecked,
        )


def assess_embedded(profile: Profile) -> Assessment:
    """Cross-validate one of our profiles on the measurements inside it."""
    settings = embedded_settings(profile)
    if settings is None:
        raise InputError(
            "was not made by lattreg, so cross-validation would score lattreg's fit and not this profile; "
            "give a test file of readings that it was not built from",
            profile.name,
        )
    patches = embedded_measurements(profile)
    model = stored_model(profile) or fit_printer_model(patches.rgb, patches.lab)
    held_out_rgb = build_from_model(model, patches, settings).held_out_rgb if settings.method == "paper" else None
    evaluation, record = cross_validate(profile, patches, model, held_out_rgb), record_of(profile, patches)
    return Assessment(
        evaluation,
        Misreads(patches),
        findings=record.findings,
        remarks=record.remarks,
        training=patches,
        unevenness_unchecked=record.unevenness_unchecked,
    )


def assess_on_test(profile: Profile, readings: Readings, others: Sequence[Profile] = ()) -> Assessment:
    """Score every profile on the same patches, which none was built from, by one model of the printer."""
    lit = [readings.lit_profile(each) for each in (profile, *others)]
    profiles, trainings = [each.profile for each in lit], [each.training for each in lit]
    profile = profiles[0]
    record = record_of(profile, trainings[0])
    test = examine_against(profile, readings.read(trainings[0]), trainings[0], record)
    files = ", ".join(test.scored.files) or "the test"
    overlap = find_overlap(test.scored, [training for training in trainings if training])
    if overlap.kind == "training" and others:
        problem = "holds the readings that one of these profiles was built from, which would favour that one"
        raise InputError(f"{problem}; {_MEASURE_ANOTHER}", files)
    if overlap.kind == "training" and embedded_settings(profile):
        note = f"{files} holds the training patches, so these figures are cross-validated instead"
        assessment = assess_embedded(profile)
        return replace(assessment, evaluation=replace(assessment.evaluation, notes=(note,)))

    stand_in, notes = fit_stand_in(test.trusted), []
    if overlap.kind == "training":
        notes.append(f"{files} holds the training patches, and error on those is not accuracy; {_MEASURE_ANOTHER}")
    if stand_in.printer is None:
        problem = f"a model of the printer needs sound readings of {MIN_COLOURS_WITH_BASE} or more colours of all hues"
        if others:
            raise InputError(f"cannot judge between profiles: {problem}; {_MEASURE_ANOTHER}", files)
        notes.append(f"The print estimate leans on the profile's own table, since {problem}")
    if left_out := len(test.scored) - len(overlap.usable):
        notes.append(f"{left_out} of the {len(test.scored)} patches are training patches; left out")
    notes += [
        f"{each.name} embeds no measurements, so if it was built from these readings, its figures flatter it"
        for each, training in zip(profiles, trainings, strict=True)
        if training is None
    ]
    notes += [
        f"{each.name} was built for another light or measurement condition, and the difference counts as its error"
        for each, training in zip(others, trainings[1:], strict=True)
        if training and not training.lit_like(test.scored)
    ]
    patches = test.scored.take(overlap.usable)
    first, *rest = (_in_lab_of(lit[0], on_test_patches(each, patches, stand_in, overlap.kind)) for each in profiles)
    return replace(
        _explained(replace(first, notes=(*first.notes, *notes)), test, trainings[0], record), others=tuple(rest)
    )


def assess_print(profile: Profile, readings: Readings, target: Path) -> Assessment:
    """The measured print error, from the readings of the verification chart whose CSV is `target`."""
    targets, lit = read_targets(target), readings.lit_profile(profile)
    check_chart_is_of(profile, lit.training, targets)
    profile, training, targets = lit.profile, lit.training, targets.corrected(lit.adapted(targets.lab))
    patches = readings.read(training, target)
    check_readings_are_of(targets, patches)
    record = record_of(profile, training)
    test = examine_against(profile, patches, training, record)
    evaluation = against_targets(profile, test.scored, targets, fit_stand_in(test.trusted))
    return _explained(_in_lab_of(lit, evaluation), test, training, record)


def _in_lab_of(lit: LitProfile, evaluation: Evaluation) -> Evaluation:
    """The evaluation with its errors in the Lab that this profile came with, if that was not adapted to D50."""
    light = lit.unadapted_light
    if light.is_d50:
        return evaluation
    note = f"{lit.profile.name} holds colours for {light.name} light without adaptation, and errors are in its own Lab"
    return replace(
        evaluation,
        forward=replace(evaluation.forward, unadapted_light=light),
        print=replace(evaluation.print, unadapted_light=light),
        notes=(*evaluation.notes, note),
    )


def _explained(evaluation: Evaluation, test: ExaminedTest, training: Patches | None, record: Record) -> Assessment:
    causes = tuple(map(of_a_verification, test.findings)) if evaluation.is_measured else test.findings
    is_repeated = has_repeated_chart(test.scored)
    if is_repeated:  # a difference between two prints is not an unevenness of one
        causes = tuple(cause for cause in causes if cause.kind != "uneven")
    if is_repeated or (len(test.scored.files) > 1 and any(cause.kind == "uneven" for cause in causes)):
        evaluation = replace(evaluation, notes=(*evaluation.notes, _pointer_to_compare(test.scored.files, evaluation)))
    return Assessment(evaluation, test.misreads, findings=record.findings, test_findings=causes, training=training)


def _pointer_to_compare(files: Sequence[str], evaluation: Evaluation) -> str:
    command = shlex.join(["lattreg", "compare", evaluation.profile.name, *files])
    pooled = f"The {len(files)} files are pooled as one print"
    return f"{pooled}; if they are prints of different days, see how they differ with `{command}`"
