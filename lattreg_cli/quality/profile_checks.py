"""Running the checks for a finished profile: on a print that tests it, and on the chart that it holds."""

from dataclasses import replace
from math import inf

from lattreg_cli.checks import ExaminedTest, examine, examine_test
from lattreg_cli.findings import Finding
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.model.storage import stored_model
from lattreg_cli.profiling.record import RECORD_TAG, Record, embedded_record
from lattreg_cli.profiling.settings import SETTINGS_TAG
from lattreg_cli.quality.evaluation import cross_validate


def examine_against(profile: Profile, test: Patches, training: Patches | None, record: Record) -> ExaminedTest:
    """Under another light than the profile's, only misreads can be told."""
    other_light = training.lighting if training and not training.lit_like(test) else ""
    base = replace(Base.of(profile), other_light=other_light)
    return examine_test(test, base, _stated_error(profile, record, training))


def _stated_error(profile: Profile, record: Record, training: Patches | None) -> float:
    """The mean ΔE76 by which the profile is known to miss a sound print."""
    if any(finding.severity == "fatal" and not finding.accepted for finding in record.findings):
        return inf
    model = stored_model(profile)
    return cross_validate(profile, training, model).forward.stats.mean if training and model else 0


def record_of(profile: Profile, training: Patches | None) -> Record:
    """What was found in the profile's chart. If lattreg built it without that record, the chart is examined now."""
    if RECORD_TAG in profile.tags or SETTINGS_TAG not in profile.tags or training is None:
        return embedded_record(profile)
    examination = examine(training)
    findings = tuple(map(_as_built, examination.findings))
    return Record(findings, unevenness_unchecked=examination.unevenness_unchecked)


def _as_built(finding: Finding) -> Finding:
    if finding.severity != "corrected":
        return finding
    seen = "Some of the readings inside the profile are off, and that was not corrected when it was built."
    remedy = "Give the profile itself to `lattreg profile`, which will correct them and build it again."
    return Finding(finding.kind, "warning", seen, finding.cause, remedy)


def of_a_verification(finding: Finding) -> Finding:
    """The finding as it reads for the print of a verification chart."""
    if finding.kind != "colour-managed":
        return finding
    twice = "A verification chart has already been through the profile, so its colours were converted twice."
    return replace(finding, cause=f"{finding.cause} {twice}")
