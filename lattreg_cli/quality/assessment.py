"""From files to evaluations: which test is fair, given the profiles and the readings at hand."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import (
    Patches,
    embedded_measurements,
    in_light_of,
    read_measurements,
    read_targets,
    relight,
)
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.model.storage import stored_model
from lattreg_cli.profiling.build import build_from_model
from lattreg_cli.profiling.settings import embedded_settings
from lattreg_cli.quality.causes import Misreads, ScreenedTest, explain_test, record_of, screen_test
from lattreg_cli.quality.evaluation import Evaluation, cross_validate, on_test_patches
from lattreg_cli.quality.fairness import FEWEST_COLOURS, find_overlap, fit_stand_in
from lattreg_cli.quality.verified_print import against_targets, check_chart_is_of, check_readings_are_of
from lattreg_cli.screening.examination import Examination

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
        return cls(evaluation, misreads, findings=found, remarks=tuple(remarks), training=evaluation.patches)


@dataclass(frozen=True)
class Readings:
    """Files of readings, or patches that have been read, and the options of `read_measurements`."""

    paths: Sequence[Path] | Patches
    condition: str | None = None
    illuminant: str | PathLike[str] | None = None
    rgb_scale: float | None = None
    uv: float | None = None

    def read(self, training: Patches | None, chart: Path | None = None) -> Patches:
        """Under the light and the condition that the profile was built for, unless others were asked for."""
        asked = any(option is not None for option in (self.condition, self.illuminant, self.uv))
        patches = self._as_given(self.condition, chart)
        if training:
            with suppress(InputError):  # whatever cannot be matched is reported below
                if not self.condition and training.condition and patches.condition not in (None, training.condition):
                    patches = self._as_given(training.condition, chart)
            with suppress(InputError):
                patches = in_light_of(patches, training)
        if asked:
            patches = relight(patches, condition=self.condition, illuminant=self.illuminant, uv=self.uv)
        if training is None or patches.lit_like(training):
            return patches
        if asked:
            note = f"The profile was built from {training.lighting}, and the difference counts as error"
            return replace(patches, notes=(*patches.notes, note))
        same_lamp = patches.light.lamp == training.light.lamp
        option = f"--condition {patches.condition}" if same_lamp else f"--illuminant {patches.illuminant}"
        raise InputError(
            f"does not match the profile: it holds {patches.lighting}, and the profile was built from "
            f"{training.lighting}; give spectral readings that were measured in the same way, or add {option} to "
            "count the difference as error",
            ", ".join(patches.files) or None,
        )

    def _as_given(self, condition: str | None, chart: Path | None) -> Patches:
        if isinstance(self.paths, Patches):
            return self.paths
        return read_measurements(self.paths, condition=condition, rgb_scale=self.rgb_scale, chart=chart)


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
    return Assessment(evaluation, Misreads(patches), (), record.findings, record.remarks, training=patches)


def assess_on_test(profile: Profile, readings: Readings, others: Sequence[Profile] = ()) -> Assessment:
    """Score every profile on the same patches, which none was built from, by one model of the printer."""
    profiles = [profile, *others]
    trainings = [training_patches(each) for each in profiles]
    test = screen_test(readings.read(trainings[0]), profile)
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
        problem = f"a model of the printer needs sound readings of {FEWEST_COLOURS} or more colours of all hues"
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
    first, *rest = (on_test_patches(each, patches, stand_in, overlap.kind) for each in profiles)
    return replace(_explained(replace(first, notes=tuple(notes)), test, trainings[0]), others=tuple(rest))


def assess_print(profile: Profile, readings: Readings, target: Path) -> Assessment:
    """The measured print error, from the readings of the verification chart whose CSV is `target`."""
    targets, training = read_targets(target), training_patches(profile)
    check_chart_is_of(profile, training, targets)
    patches = readings.read(training, target)
    check_readings_are_of(targets, patches)
    test = screen_test(patches, profile)
    evaluation = against_targets(profile, test.scored, targets, fit_stand_in(test.trusted))
    return _explained(evaluation, test, training)


def _explained(evaluation: Evaluation, test: ScreenedTest, training: Patches | None) -> Assessment:
    record = record_of(evaluation.profile, training)
    causes = explain_test(test, evaluation, record, training)
    return Assessment(evaluation, test.misreads, findings=record.findings, test_findings=causes, training=training)


def training_patches(profile: Profile) -> Patches | None:
    try:
        return embedded_measurements(profile)
    except InputError:
        return None
