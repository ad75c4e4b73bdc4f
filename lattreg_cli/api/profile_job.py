"""The parts of `make_profile` that every kind of profile shares: its files, its settings and its checks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lattreg_cli.api.arguments import PathLike
from lattreg_cli.api.made_profile import MadeProfile, profile_output
from lattreg_cli.checks import Examination
from lattreg_cli.findings import Finding
from lattreg_cli.icc.container import Profile
from lattreg_cli.icc.tags import creation_time
from lattreg_cli.monochrome.examination import FittedWedge
from lattreg_cli.outputs import Output
from lattreg_cli.profiling.build import DEFAULT_DESCRIPTION
from lattreg_cli.profiling.settings import ProfileSettings
from lattreg_cli.quality.advice import Advice
from lattreg_cli.quality.evaluation import Evaluation
from lattreg_cli.quality.gates import Gates


@dataclass(frozen=True)
class JobFiles:
    """What a build reads and writes."""

    readings: tuple[Path, ...]
    other_inputs: tuple[Path, ...]  # base profiles, a source gamut, a lamp's spectrum
    profile: Output | None
    report: Output | None

    @classmethod
    def checked(
        cls,
        readings: Sequence[Path],
        other_inputs: Sequence[Path],
        output: PathLike | None,
        report: PathLike | None,
        force: bool,
    ) -> "JobFiles":
        """Raises InputError now, before the long work, if an output may not be written."""
        profile = None if output is None else profile_output(output, readings, other_inputs, force)
        page = None
        if report is not None:
            from lattreg_cli.quality.report.frame import report_output  # its libraries are slow to import

            page = report_output(report, [*readings, *other_inputs, *([profile.path] if profile else [])], force)
        return cls(tuple(readings), tuple(other_inputs), profile, page)


@dataclass(frozen=True)
class ProfileJob:
    """What the caller asked for, apart from the readings and the bases."""

    files: JobFiles
    settings: ProfileSettings
    description: str | None
    gates: Gates
    strict: bool

    @property
    def name(self) -> str:
        """The name that menus show."""
        if self.description:
            return self.description
        if self.files.profile:
            return self.files.profile.path.stem
        return self.files.readings[0].stem if self.files.readings else DEFAULT_DESCRIPTION

    def with_accepted(self, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        """The findings, with those that the user accepts marked."""
        accepted = set(self.settings.accept)
        lacks_ink = any(finding.kind == "weak-ink" and finding.severity == "fatal" for finding in findings)
        if lacks_ink and "weak-ink" in accepted:
            accepted.add("tables")  # a missing ink makes the tables jump
        return tuple(replace(finding, accepted=finding.kind in accepted) for finding in findings)

    def result(
        self,
        icc: Profile,
        examination: Examination | FittedWedge,
        evaluation: Evaluation,
        findings: tuple[Finding, ...],
        advice: Advice | None,
    ) -> MadeProfile:
        """The finished profile, with the checks that it fails."""
        return MadeProfile(
            icc=icc,
            examination=examination,
            evaluation=evaluation,
            findings=findings,
            advice=advice,
            failures=(*self.refusals(findings), *self.gates.failures(evaluation.stats)),
            sources=self.files.readings,
            other_inputs=self.files.other_inputs,
            is_described=bool(self.description),
            created=creation_time(),
        )

    def refusals(self, findings: Sequence[Finding]) -> list[str]:
        """One sentence for each kind of finding that stops the build."""
        standing = [finding for finding in findings if not finding.accepted]
        fatal = {finding.kind for finding in standing if finding.severity == "fatal"}
        first_of_kind = {finding.kind: finding.seen for finding in reversed(standing)}
        return [
            f"{kind}{'' if kind in fatal else ' (--strict)'}: {seen} To build in spite of this, add --accept {kind}."
            for kind, seen in first_of_kind.items()
            if self.strict or kind in fatal
        ]


def without_folders(finding: Finding, files: Iterable[str]) -> Finding:
    """A profile goes to customers, who need not see how the shop files its work."""
    for file in sorted(filter(None, files), key=len, reverse=True):
        texts = {name: getattr(finding, name).replace(file, Path(file).name) for name in ("seen", "cause", "remedy")}
        finding = replace(finding, **texts)
    return finding
