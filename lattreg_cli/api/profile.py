"""`lattreg_cli.make_profile`: from readings to a checked profile."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from os import fspath
from pathlib import Path
from typing import Any

from lattreg_cli.api.arguments import (
    PathLike,
    ProfileLike,
    as_list,
    as_paths,
    is_path,
    one_of,
    printer_profiles,
    public,
)
from lattreg_cli.api.made_profile import MadeProfile, profile_output
from lattreg_cli.api.readings import given_readings
from lattreg_cli.errors import CheckFailed, InputError
from lattreg_cli.findings import KINDS, Finding
from lattreg_cli.icc.container import Profile, is_profile, read_header, read_profile
from lattreg_cli.icc.tags import creation_time
from lattreg_cli.measurements import Patches, read_measurements, relight
from lattreg_cli.model.storage import MODEL_TAG, as_base, encode_model, stored_model
from lattreg_cli.profiling.build import DEFAULT_DESCRIPTION, STAGES, build_from_model, check_source_gamut
from lattreg_cli.profiling.coverage import check_coverage
from lattreg_cli.profiling.rebuilding import carried_settings, carried_source_gamut, source_gamut_tags
from lattreg_cli.profiling.record import RECORD_TAG, Record
from lattreg_cli.profiling.settings import CHOICES, ProfileSettings
from lattreg_cli.profiling.table_checks import check_tables
from lattreg_cli.quality.advice import Advice
from lattreg_cli.quality.evaluation import cross_validate
from lattreg_cli.quality.gates import Gates
from lattreg_cli.screening.examination import examine
from lattreg_cli.transform.spaces import files_of, source_profile, with_tags

_SETTINGS = (*CHOICES, "grid", "copyright", "printer", "media", "notes", "shop")


@public
def make_profile(
    *readings: object,
    base: ProfileLike | Iterable[ProfileLike] | None = None,
    output: PathLike | None = None,
    description: str | None = None,
    source_gamut: PathLike | None = None,
    condition: str | None = None,
    illuminant: PathLike | None = None,
    uv: float | None = None,
    rgb_scale: float | None = None,
    strict: bool = False,
    accept: str | Iterable[str] = (),
    max_mean: float | None = None,
    max_p95: float | None = None,
    max_error: float | None = None,
    report: PathLike | None = None,
    force: bool = False,
    announce: Callable[[str], None] = lambda stage: None,
    **settings: Any,
) -> MadeProfile:
    """Check a measured chart and build its profile. The options, `settings` among them, are those of the command.

    `readings` are paths, or two (n, 3) arrays of RGB and Lab. With `output`, a file or a folder, the profile is also
    written. If a check fails, this writes no profile and raises CheckFailed, whose `result` holds the reasons.
    `announce` hears the name of each stage as it begins.
    """
    gates, given = Gates(max_mean, max_p95, max_error), given_readings(readings, rgb_scale)
    if not len(given):
        raise InputError("no readings were given; name a file of them, or give arrays of RGB and Lab")
    sources, base_profiles = given if isinstance(given, list) else [], printer_profiles(base)
    named = as_paths(filter(is_path, [source_gamut, illuminant]))  # type: ignore[arg-type]
    other_inputs = [*filter(Path.is_file, named), *files_of(*base_profiles)]
    destination = None if output is None else profile_output(output, sources, other_inputs, force)
    page = None
    if report is not None:  # the report's libraries are slow to import
        from lattreg_cli.quality.report.frame import report_output

        page = report_output(report, [*sources, *other_inputs, *([destination.path] if destination else [])], force)

    earlier = next((read_profile(path) for path in sources if path.is_file() and is_profile(read_header(path))), None)
    chosen = carried_settings(earlier, _given_settings(settings, accept))
    gamut = _source_gamut(source_gamut, earlier, chosen)
    bases = [as_base(profile) for profile in base_profiles]
    if bases:
        chosen = replace(chosen, bases=tuple(Path(profile.name).name for profile in base_profiles))
    elif earlier and (model := stored_model(earlier)) and model.base:
        bases = [replace(model.base, name=" and ".join(chosen.bases))]

    if isinstance(given, Patches):
        as_read = relight(given, condition=condition, illuminant=illuminant, uv=uv)
    else:
        as_read = read_measurements(given, condition=condition, illuminant=illuminant, uv=uv, rgb_scale=rgb_scale)
    check_coverage(as_read, has_base=bool(bases))
    announce(STAGES[0])
    examination = examine(as_read, bases, chosen.accept)
    patches, model = examination.screening.patches, examination.model
    name = (
        description or (destination.path if destination else sources[0] if sources else Path(DEFAULT_DESCRIPTION)).stem
    )
    tags = {MODEL_TAG: encode_model(model), **source_gamut_tags(gamut)}
    built = build_from_model(model, patches, chosen, name, gamut, announce, tags)

    findings = _weighed([*examination.findings, *check_tables(built)], chosen.accept)
    evaluation = cross_validate(built.profile, patches, model, built.held_out_rgb)
    advice = Advice.of(model, bases, evaluation.print.stats.mean)
    record = Record(tuple(_without_folders(finding, as_read.files) for finding in findings), advice.remarks())
    icc = with_tags(built.profile, {RECORD_TAG: record.encode()})
    failures = (*_refusals(findings, strict), *gates.failures(evaluation.stats))
    inputs = (tuple(sources), tuple(other_inputs))
    made = MadeProfile(
        icc, examination, evaluation, findings, advice, failures, *inputs, bool(description), creation_time()
    )
    if destination and not failures:
        made = replace(made, path=made.write(destination))
    if page:
        from lattreg_cli.quality.assessment import Assessment
        from lattreg_cli.quality.report.accuracy import write_report
        from lattreg_cli.quality.summary import Summary

        write_report(
            page, Summary.of(Assessment.of_build(examination, evaluation, findings, record.remarks), gates), failures
        )
    if failures:
        raise CheckFailed(failures, made)
    return made


def _given_settings(settings: dict[str, Any], accept: str | Iterable[str]) -> dict[str, Any]:
    if unknown := [name for name in settings if name not in _SETTINGS]:
        raise InputError(f"{unknown[0]!r} is no option of make_profile; its settings are {', '.join(_SETTINGS)}")
    given = {name: value for name, value in settings.items() if value is not None}
    given |= {name: one_of(name, given[name], choices) for name, choices in CHOICES.items() if name in given}
    kinds = tuple(one_of("accept", kind, KINDS) for kind in as_list(accept))
    return given | ({"accept": kinds} if kinds else {})


def _source_gamut(given: PathLike | None, earlier: Profile | None, settings: ProfileSettings) -> Profile | None:
    gamut = None
    if given:
        gamut = source_profile(fspath(given))
    elif earlier and settings.source_gamut and not (gamut := carried_source_gamut(earlier, settings.source_gamut)):
        problem = f"was built for the source gamut {settings.source_gamut!r}, which it does not hold"
        raise InputError(f"{problem}; give that profile, or another, with --source-gamut", earlier.name)
    check_source_gamut(gamut)
    return gamut


def _weighed(findings: Sequence[Finding], accept: Sequence[str]) -> tuple[Finding, ...]:
    """The findings, with those that the user accepts marked. Accepting a missing ink accepts the jumps it causes."""
    lacks_ink = any((finding.kind, finding.severity) == ("weak-ink", "fatal") for finding in findings)
    accepted = {*accept, "tables"} if lacks_ink and "weak-ink" in accept else set(accept)
    return tuple(replace(finding, accepted=finding.kind in accepted) for finding in findings)


def _refusals(findings: Sequence[Finding], strict: bool) -> list[str]:
    """One sentence for each kind of finding that stops the build."""
    standing = [finding for finding in findings if not finding.accepted]
    fatal = {finding.kind for finding in standing if finding.severity == "fatal"}
    return [
        f"{kind}{'' if kind in fatal else ' (--strict)'}: {seen} To build in spite of this, add --accept {kind}."
        for kind, seen in {finding.kind: finding.seen for finding in reversed(standing)}.items()
        if strict or kind in fatal
    ]


def _without_folders(finding: Finding, files: Iterable[str]) -> Finding:
    """A profile goes to customers, who need not see how the shop files its work."""
    for file in sorted(filter(None, files), key=len, reverse=True):
        texts = {name: getattr(finding, name).replace(file, Path(file).name) for name in ("seen", "cause", "remedy")}
        finding = replace(finding, **texts)
    return finding
