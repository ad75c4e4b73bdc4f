"""`lattreg_cli.make_profile`: from readings to a checked profile."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import fspath
from pathlib import Path

from lattreg_cli.api.arguments import (
    Condition,
    PathLike,
    ProfileLike,
    ReadingsLike,
    as_list,
    as_paths,
    is_path,
    one_of,
    public,
)
from lattreg_cli.api.made_profile import MadeProfile
from lattreg_cli.api.profile_bases import LoadedBases, OfferedBases
from lattreg_cli.api.profile_job import JobFiles, ProfileJob, without_folders
from lattreg_cli.api.profile_readings import AskedReadings
from lattreg_cli.api.readings import given_readings
from lattreg_cli.api.wedge_profile import wedge_profile
from lattreg_cli.checks import Examination, examine
from lattreg_cli.errors import CheckFailed, InputError
from lattreg_cli.findings import KINDS, Kind
from lattreg_cli.icc.container import Profile, is_profile, read_header, read_profile
from lattreg_cli.measurements import Patches
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.model.storage import MODEL_TAG, encode_model
from lattreg_cli.monochrome.assessment import assessment_of_build
from lattreg_cli.monochrome.examination import FittedWedge
from lattreg_cli.monochrome.wedge import is_wedge
from lattreg_cli.outputs import Output
from lattreg_cli.profiling.build import STAGES, BuiltProfile, build_from_model, check_source_gamut
from lattreg_cli.profiling.coverage import check_coverage
from lattreg_cli.profiling.rebuilding import (
    carried_settings,
    carried_source_gamut,
    settings_from_base,
    source_gamut_tags,
)
from lattreg_cli.profiling.record import RECORD_TAG, Record
from lattreg_cli.profiling.settings import CHOICES, BiasKind, IccVersion, Method, Penalty, ProfileSettings, Selection
from lattreg_cli.profiling.table_checks import check_tables
from lattreg_cli.quality.advice import Advice
from lattreg_cli.quality.assessment import Assessment
from lattreg_cli.quality.evaluation import cross_validate
from lattreg_cli.quality.gates import Gates
from lattreg_cli.transform.spaces import source_profile, with_tags


@public
def make_profile(
    *readings: ReadingsLike,
    base: ProfileLike | Iterable[ProfileLike] | None = None,
    output: PathLike | None = None,
    description: str | None = None,
    copyright: str | None = None,
    printer: str | None = None,
    media: str | None = None,
    notes: str | None = None,
    shop: str | None = None,
    icc_version: IccVersion | None = None,
    gray: bool | None = None,
    grid: int | None = None,
    source_gamut: PathLike | None = None,
    method: Method | None = None,
    bias: BiasKind | None = None,
    penalty: Penalty | None = None,
    select: Selection | None = None,
    condition: Condition | None = None,
    illuminant: PathLike | None = None,
    uv: float | None = None,
    rgb_scale: float | None = None,
    strict: bool = False,
    accept: Kind | Iterable[Kind] = (),
    max_mean: float | None = None,
    max_p95: float | None = None,
    max_error: float | None = None,
    report: PathLike | None = None,
    force: bool = False,
    announce: Callable[[str], None] = lambda stage: None,
) -> MadeProfile:
    """Check a measured chart and build its profile. The options are those of the command.

    `readings` are paths, or two (n, 3) arrays of RGB and Lab. With `output`, a file or a folder, the profile is also
    written. If a check fails, this writes no profile and raises CheckFailed, whose `result` holds the reasons.
    Readings that are all gray give a black-and-white profile, which is RGB unless `gray` asks for a GRAY one.
    `announce` hears the name of each stage as it begins.
    """
    # 1. Check the arguments and the outputs.
    gates = Gates(max_mean, max_p95, max_error)
    given = given_readings(readings, rgb_scale)
    if not len(given):
        raise InputError("no readings were given; name a file of them, or give arrays of RGB and Lab")
    offered = OfferedBases(base)
    other_inputs = [*_existing_files(source_gamut, illuminant), *offered.files]
    files = JobFiles.checked(given if isinstance(given, list) else [], other_inputs, output, report, force)
    asked = _asked_settings(
        accept,
        source_gamut=source_gamut and fspath(source_gamut),
        method=method,
        gray=gray,
        grid=grid,
        icc_version=icc_version,
        copyright=copyright,
        bias=bias,
        penalty=penalty,
        select=select,
        printer=printer,
        media=media,
        notes=notes,
        shop=shop,
    )

    # 2. Find any earlier profile whose settings and light carry over: the one that is built again, or else the base.
    earlier = _profile_among(files.readings)
    own_base = None if earlier else offered.own
    job = ProfileJob(files, carried_settings(earlier, asked), description, gates, strict)
    gamut = _source_gamut(source_gamut, earlier, job.settings)

    # 3. Read the readings.
    wanted = AskedReadings(given, condition, illuminant, uv, rgb_scale)
    as_read, has_base_light = wanted.read_like(own_base) if own_base else (wanted.read(), False)

    # 4. Check the print, fit the model and make the tables.
    if is_wedge(as_read):
        made = wedge_profile(job, as_read, has_base=bool(offered))
    else:
        inherited = _Inherited(earlier, own_base, asked.keys(), has_base_light)
        made = _colour_profile(job, as_read, offered, inherited, gamut, announce)

    # 5. Write the profile, unless it failed, and the report.
    if files.profile and not made.failures:
        backup = made.write(files.profile)
        made = replace(made, path=files.profile.path, backup=backup)
    if files.report:
        _write_report(files.report, made, gates)
    if made.failures:
        raise CheckFailed(made.failures, made)
    return made


@dataclass(frozen=True)
class _Inherited:
    """Where a build gets what the caller did not ask for."""

    earlier: Profile | None  # the profile that is built again
    base: Profile | None  # the lattreg profile that is updated
    asked: Collection[str]  # the names of the settings that the caller gave
    has_base_light: bool

    def from_base(
        self, settings: ProfileSettings, bases: LoadedBases, model: PrinterModel
    ) -> tuple[ProfileSettings, list[str]]:
        """The settings with the base's added, and a remark that names them."""
        if self.base is None:
            return settings, []
        is_same_paper = any(each.name == self.base.name and model.is_same_paper(each) for each in bases.used)
        settings, taken = settings_from_base(self.base, settings, self.asked, is_same_paper)
        if self.has_base_light:
            taken.insert(0, "the light")
        return settings, [f"Taken from the base {Path(self.base.name).name}: {', '.join(taken)}."] if taken else []


def _colour_profile(
    job: ProfileJob,
    as_read: Patches,
    offered: OfferedBases,
    inherited: _Inherited,
    gamut: Profile | None,
    announce: Callable[[str], None],
) -> MadeProfile:
    if job.settings.gray:
        problem = "has colour patches, and a GRAY profile is made from a gray wedge"
        raise InputError(f"{problem}; give --rgb in place of --gray", ", ".join(as_read.files) or None)
    bases = offered.load(as_read) if offered else LoadedBases.stored_in(inherited.earlier, as_read)
    check_coverage(as_read, has_base=bool(bases.used))
    announce(STAGES[0])
    examination = examine(as_read, bases.used, job.settings.accept)
    model, patches = examination.model, examination.screening.patches

    first = bases.first_of_line(model)
    settings, remarks = inherited.from_base(job.settings, bases, model)
    settings = replace(settings, first_of_line=Path(first.name).name if first else "")
    if offered:
        settings = replace(settings, bases=bases.file_names)
    gamut = gamut or _source_gamut(None, inherited.base, settings)

    tags = {MODEL_TAG: encode_model(model, first), **source_gamut_tags(gamut)}
    built = build_from_model(model, patches, settings, job.name, gamut, announce, tags)
    return _assessed(job, examination, built, replace(bases, remarks=[*remarks, *bases.remarks]))


def _assessed(job: ProfileJob, examination: Examination, built: BuiltProfile, bases: LoadedBases) -> MadeProfile:
    """The profile with its errors, findings and advice. It stores the last two."""
    findings = job.with_accepted([*examination.findings, *check_tables(built, examination.findings)])
    evaluation = cross_validate(built.profile, examination.screening.patches, built.model, built.held_out_rgb)
    advice = Advice.of(built.model, bases.used, evaluation.print.stats.mean, bases.passed_over, bases.remarks)
    stored_findings = tuple(without_folders(finding, examination.as_read.files) for finding in findings)
    record = Record(stored_findings, advice.remarks(), unevenness_unchecked=examination.unevenness_unchecked)
    icc = with_tags(built.profile, {RECORD_TAG: record.encode()})
    return job.result(icc, examination, evaluation, findings, advice)


def _write_report(page: Output, made: MadeProfile, gates: Gates) -> None:
    # The report's libraries are slow to import.
    from lattreg_cli.quality.report.accuracy import write_report
    from lattreg_cli.quality.summary import Summary

    if isinstance(made.examination, FittedWedge):
        assessment = assessment_of_build(made.examination, made.evaluation, made.findings)
    else:
        assessment = Assessment.of_build(made.examination, made.evaluation, made.findings, made.remarks)
    write_report(page, Summary.of(assessment, gates), made.failures)


def _existing_files(*names_or_paths: PathLike | None) -> list[Path]:
    return [path for path in as_paths([each for each in names_or_paths if each and is_path(each)]) if path.is_file()]


def _asked_settings(accept: Kind | Iterable[Kind], **settings: object) -> Mapping[str, object]:
    """The settings that the caller gave, with each choice in its own spelling."""
    asked = {name: value for name, value in settings.items() if value is not None}
    for name in asked.keys() & CHOICES.keys():
        asked[name] = one_of(name, asked[name], CHOICES[name])
    if kinds := tuple(one_of("accept", kind, KINDS) for kind in as_list(accept)):
        asked["accept"] = kinds
    return asked


def _profile_among(readings: Sequence[Path]) -> Profile | None:
    return next((read_profile(path) for path in readings if path.is_file() and is_profile(read_header(path))), None)


def _source_gamut(given: PathLike | None, earlier: Profile | None, settings: ProfileSettings) -> Profile | None:
    gamut = None
    if given:
        gamut = source_profile(fspath(given))
    elif earlier and settings.source_gamut and not (gamut := carried_source_gamut(earlier, settings.source_gamut)):
        problem = f"was built for the source gamut {settings.source_gamut!r}, which it does not hold"
        raise InputError(f"{problem}; give that profile, or another, with --source-gamut", earlier.name)
    check_source_gamut(gamut)
    return gamut
