"""What went wrong with a test print or with a profile's own chart, from the signs that `screening` knows."""

from dataclasses import dataclass, replace
from math import inf

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.model.storage import stored_model
from lattreg_cli.profiling.coverage import spans_cube
from lattreg_cli.profiling.record import RECORD_TAG, Record, embedded_record
from lattreg_cli.profiling.settings import SETTINGS_TAG
from lattreg_cli.quality.evaluation import Evaluation, cross_validate, predicted
from lattreg_cli.quality.fairness import is_varied
from lattreg_cli.screening import Outlier, Screening, screen_readings
from lattreg_cli.screening.diagnosis import diagnose
from lattreg_cli.screening.examination import examine

_BORNE_OUT = 0.6  # a reading is no stray if the profile misses it by under this share of what its neighbours do
# A sound print may miss a profile by this many times its stated error: as a whole, and in its worst part.
_USUAL_EXCESS = {"drift": 1.5, "uneven": 2.0}


@dataclass(frozen=True)
class Misreads:
    chart: Patches  # as read
    slipped: frozenset[int] = frozenset()  # indices into `chart` of strips that were read out of order
    stray: frozenset[int] = frozenset()  # and of single readings that their neighbours contradict

    @classmethod
    def of(cls, as_read: Patches, screening: Screening) -> "Misreads":
        slipped = frozenset(index for repair in screening.repairs for index in repair.indices)
        return cls(as_read, slipped, frozenset(index for outlier in screening.outliers for index in outlier.indices))


@dataclass(frozen=True)
class ScreenedTest:
    scored: Patches
    trusted: Patches  # the same without the stray readings, for fitting a model
    misreads: Misreads
    repairs: tuple[Finding, ...] = ()
    strays: tuple[Finding, ...] = ()


def screen_test(patches: Patches, profile: Profile) -> ScreenedTest:
    """Put slipped strips back in order. A stray reading still counts, since the print may really be that far off."""
    screening = _screening(patches)
    if screening is None:
        return ScreenedTest(patches, patches, Misreads(patches))
    ordered, misreads = patches.reordered(screening.source), Misreads.of(patches, screening)
    scored = ordered.take(sorted({*screening.kept, *misreads.stray}))
    # Where the printer's colours turn sharply, a true reading is far from its neighbours but near the profile.
    misses = delta_e76(predicted(ordered.rgb, profile), ordered.lab)
    outliers = [each for each in screening.outliers if misses[each.indices[0]] > _BORNE_OUT * each.delta_e]
    misreads = replace(misreads, stray=frozenset(index for outlier in outliers for index in outlier.indices))
    repairs = tuple(repair.as_finding() for repair in screening.repairs)
    strays = tuple(_counted(patches, outlier) for outlier in outliers)
    return ScreenedTest(scored, screening.patches, misreads, repairs, strays)


def _screening(patches: Patches) -> Screening | None:
    try:
        return screen_readings(patches, is_test=True) if is_varied(patches) else None
    except InputError:
        if spans_cube(patches):
            raise
        return None  # part of the cube is too little to prove that the readings are of another chart


def _counted(patches: Patches, outlier: Outlier) -> Finding:
    label = patches.label(outlier.indices[0])
    seen = f"The reading of {label} is {outlier.delta_e:.1f} ΔE from what the others predict. It is still counted."
    return replace(outlier.as_finding(), severity="warning", seen=seen)


def explain_test(
    test: ScreenedTest, evaluation: Evaluation, record: Record, training: Patches | None
) -> tuple[Finding, ...]:
    """The findings on a test print. Under another light than the profile's, only misreads can be told."""
    is_lit_alike = training is None or training.lit_like(test.scored)
    causes = diagnose(test.scored, Base.of(evaluation.profile)) if is_lit_alike else ()
    if causes and training:
        errors = delta_e76(predicted(test.scored.rgb, evaluation.profile), test.scored.lab)
        stated = _stated_error(evaluation.profile, record, training)
        causes = tuple(cause for cause in causes if not _is_the_profiles_own_error(cause, errors, stated))
    if evaluation.is_measured:
        causes = tuple(map(_of_a_verification, causes))
    # A fault of the print makes true readings look stray.
    is_faulty = any(cause.kind != "drift" for cause in causes)
    return (*causes, *test.repairs, *(() if is_faulty else test.strays))


def _stated_error(profile: Profile, record: Record, training: Patches) -> float:
    """The mean ΔE76 by which the profile is known to miss a sound print."""
    if any(finding.severity == "fatal" and not finding.accepted for finding in record.findings):
        return inf
    model = stored_model(profile)
    return cross_validate(profile, training, model).forward.stats.mean if model else 0


def _is_the_profiles_own_error(cause: Finding, errors: Array, stated: float) -> bool:
    """A rough profile's error looks like drift, and on a chart that is in order of colour, like an uneven print."""
    concerned = errors[list(cause.indices)] if cause.indices else errors
    return cause.kind in _USUAL_EXCESS and bool(concerned.mean() < _USUAL_EXCESS[cause.kind] * stated)


def _of_a_verification(finding: Finding) -> Finding:
    if finding.kind != "colour-managed":
        return finding
    twice = "A verification chart has already been through the profile, so its colours were converted twice."
    return replace(finding, cause=f"{finding.cause} {twice}")


def record_of(profile: Profile, training: Patches | None) -> Record:
    """What was found in the profile's chart. If lattreg built it without that record, the chart is examined now."""
    if RECORD_TAG in profile.tags or SETTINGS_TAG not in profile.tags or training is None:
        return embedded_record(profile)
    return Record(tuple(map(_as_built, examine(training).findings)))


def _as_built(finding: Finding) -> Finding:
    if finding.severity != "corrected":
        return finding
    seen = "Some of the readings inside the profile are off, and that was not corrected when it was built."
    remedy = "Give the profile itself to `lattreg profile`, which will correct them and build it again."
    return Finding(finding.kind, "warning", seen, finding.cause, remedy)
