"""The part of `make_profile` for readings that are all gray."""

from dataclasses import replace

from lattreg_cli.api.made_profile import MadeProfile
from lattreg_cli.api.profile_job import ProfileJob, without_folders
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import Patches
from lattreg_cli.monochrome.assessment import cross_validate_wedge
from lattreg_cli.monochrome.build import build_from_curve
from lattreg_cli.monochrome.examination import examine_wedge
from lattreg_cli.monochrome.gray_profiles import as_rgb_printer
from lattreg_cli.profiling.record import RECORD_TAG, Record
from lattreg_cli.transform.spaces import with_tags


def wedge_profile(job: ProfileJob, as_read: Patches, has_base: bool) -> MadeProfile:
    """The settings of the colour tables are dropped, since a settings file may hold them for other work."""
    if has_base:
        raise InputError(
            "has gray patches only, which make a black-and-white profile, and that needs no base; leave out --base, "
            "or measure a colour chart",
            ", ".join(as_read.files) or None,
        )
    wedge = examine_wedge(as_read)
    findings = job.with_accepted(wedge.findings)
    record = Record(tuple(without_folders(finding, as_read.files) for finding in findings))
    profile = build_from_curve(wedge.curve, wedge.patches, replace(job.settings, method="model", grid=None), job.name)
    profile = with_tags(profile, {RECORD_TAG: record.encode()})
    evaluation = cross_validate_wedge(as_rgb_printer(profile), wedge)
    return job.result(profile, wedge, evaluation, findings, advice=None)
