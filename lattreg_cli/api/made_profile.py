"""What `make_profile` returns: a profile, with all that was learned in making it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from lattreg_cli.api.arguments import PathLike, as_paths, public
from lattreg_cli.api.opened_profile import OpenedProfile
from lattreg_cli.checks import Examination
from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding
from lattreg_cli.icc.container import assemble_profile
from lattreg_cli.icc.tags import encode_description
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.monochrome.curve import ToneCurve
from lattreg_cli.monochrome.examination import FittedWedge
from lattreg_cli.outputs import Output
from lattreg_cli.profiling.record import PROFILE_KIND, RECORD_TAG, embedded_record, profile_mark, write_profile
from lattreg_cli.quality.advice import Advice
from lattreg_cli.quality.differences import ErrorStats
from lattreg_cli.quality.evaluation import Evaluation


def profile_output(given: PathLike, sources: Sequence[Path], others: Sequence[Path], force: bool) -> Output:
    """Where a profile will go, already checked. In a folder, it is named after its first file of readings."""
    path = as_paths([given])[0]
    if is_default := bool(sources) and path.is_dir():
        path /= f"{sources[0].stem}.icc"
        if path.exists() and any(source.exists() and path.samefile(source) for source in (*sources, *others)):
            path = path.with_suffix(".lattreg.icc")
    output = Output(path, PROFILE_KIND, profile_mark, sources, others, is_default, force)
    output.check()
    return output


@dataclass(frozen=True, repr=False)
class MadeProfile(OpenedProfile):
    """Printing it gives the command's summary, and `as_data` gives its JSON."""

    examination: Examination | FittedWedge  # the second for a black-and-white profile
    evaluation: Evaluation
    findings: tuple[Finding, ...]
    advice: Advice | None  # on bases and further patches, which a wedge has no use for
    failures: tuple[str, ...]
    sources: tuple[Path, ...]  # the files of readings
    other_inputs: tuple[Path, ...]
    is_described: bool  # whether the caller chose the name that menus show
    created: datetime
    path: Path | None = None  # where `make_profile` wrote it
    backup: Path | None = None  # where it kept the profile of other readings that was there before

    @property
    def model(self) -> PrinterModel:
        if isinstance(self.examination, FittedWedge):
            raise InputError("a black-and-white profile has no model of colours; use its tone_curve")
        return self.examination.model

    @property
    def tone_curve(self) -> ToneCurve | None:
        """What each gray level prints as, if this is a black-and-white profile."""
        return self.examination.curve if isinstance(self.examination, FittedWedge) else None

    @property
    def remarks(self) -> tuple[str, ...]:
        return self.advice.remarks() if self.advice else ()

    @property
    def forward(self) -> ErrorStats:
        """The cross-validated ΔE76 between the profile's predictions and the readings."""
        return self.evaluation.forward.stats

    @property
    def print(self) -> ErrorStats:
        """The cross-validated ΔE76 between the colours that are asked for and those that print."""
        return self.evaluation.print.stats

    @property
    def mean_limit(self) -> float | None:
        """A ΔE76 that the true mean error is unlikely to exceed. A black-and-white profile has none."""
        return self.evaluation.mean_limit

    @public
    def save(self, path: PathLike, force: bool = False) -> Path:
        """Write the profile. Unless it was given a description, menus show it under the file's name.

        If this replaces a profile of other readings, that one is kept as NAME.bak.
        """
        output = profile_output(path, self.sources, self.other_inputs, force)
        self.write(output)
        return output.path

    def write(self, output: Output) -> Path | None:
        """Returns the backup, if one was made."""
        tags = {RECORD_TAG: replace(embedded_record(self.icc), origin=output.mark.origin).encode()}
        if not self.is_described:
            tags["desc"] = encode_description(output.path.stem, self.icc.version)
        data = assemble_profile(self.icc.tags | tags, self.icc.version, self.created, "prtr", self.icc.colour_space)
        return write_profile(output, data, self.icc.tags["targ"])

    def as_data(self) -> dict[str, Any]:
        as_read, printer = self.examination.as_read, self.tone_curve or self.model
        return {
            "profile": self.path and str(self.path),
            "backup": self.backup and str(self.backup),
            "description": self.icc.description,
            "patches": len(as_read),
            "patches_used": len(self.evaluation.patches),
            "black_and_white": self.tone_curve is not None,
            "colour_space": self.icc.colour_space.strip(),
            "paper_white": printer.paper.round(3).tolist(),
            "black": printer.black.round(3).tolist(),
            "cross_validated": {direction: asdict(stats) for direction, stats in self.evaluation.stats.items()},
            "mean_limit": self.mean_limit,
            "condition": as_read.condition,
            "illuminant": as_read.illuminant,
            "uv": as_read.light.uv,
            "lighting": as_read.lighting,
            "notes": list(as_read.notes),
            "findings": [finding.as_data() for finding in self.findings],
            **self._examination_data(),
            **(self.advice.as_data() if self.advice else {}),
            "remarks": list(self.remarks),
            "failures": list(self.failures),
        }

    def _examination_data(self) -> dict[str, Any]:
        if isinstance(self.examination, FittedWedge):
            return self.examination.as_data()
        screening = self.examination.screening
        return {
            "repairs": [asdict(repair) for repair in screening.repairs],
            "unevenness_unchecked": self.examination.unevenness_unchecked or None,
            "outliers": [asdict(outlier) for outlier in screening.outliers],
        }

    def __str__(self) -> str:
        as_read, printer = self.examination.as_read, self.tone_curve or self.model
        left_out = len(as_read) - len(self.evaluation.patches)
        lab = "L* {:z.1f}, a* {:z.1f}, b* {:z.1f}".format
        lines = [
            ("Patches", f"{len(as_read)}" + (f" ({left_out} left out)" if left_out else "")),
            *(("", note) for note in as_read.notes),
            ("Light", as_read.lighting),
            ("Paper white", lab(*printer.paper)),
            ("Black", lab(*printer.black)),
            ("Forward error", f"{self.forward} (ΔE76, cross-validated)"),
            ("Print error", f"{self.print} (estimated in the same way)"),
        ]
        if self.mean_limit is not None:
            lines.append(("", f"The mean error is unlikely to exceed {self.mean_limit:.2f}."))
        if unchecked := embedded_record(self.icc).unevenness_unchecked:
            lines.append(("", unchecked))
        lines += [("Remarks" if number == 0 else "", remark) for number, remark in enumerate(self.remarks)]
        lines.append(("Profile", str(self.path or "not written")))
        if isinstance(self.examination, FittedWedge):
            lines.insert(0, ("Kind", self.examination.summary(self.icc.colour_space.strip())))
        return "\n".join(f"{label:<15}{text}" for label, text in lines)

    def __repr__(self) -> str:
        figures = f"{len(self.evaluation.patches)} patches, mean print error {self.print.mean:.2f} ΔE76"
        return f"<MadeProfile {self.icc.description!r}: {figures}, {len(self.findings)} findings>"
