"""What printer profiles say about their papers, side by side."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lattreg_cli.api.arguments import PathLike, ProfileLike, as_list, as_paths, one_of, printer_profiles, public
from lattreg_cli.errors import InputError
from lattreg_cli.inspection import tabulation
from lattreg_cli.inspection.survey import Survey, survey_profiles
from lattreg_cli.transform.cms import INTENTS
from lattreg_cli.transform.spaces import SourceLike, files_of, source_profile

MAX_PROFILES = 100


@dataclass(frozen=True)
class Inspection:
    profiles: list[Survey]  # in the order given
    image: Path | None = None
    report: Path | None = None
    notes: tuple[str, ...] = field(default=(), repr=False)

    def as_data(self) -> dict[str, Any]:
        return {"profiles": [each.as_data() for each in self.profiles], "image": self.image, "report": self.report}

    def __str__(self) -> str:
        return tabulation.surveys_as_text(self.profiles, self.image)


@public
def inspect(
    *profiles: ProfileLike | list[ProfileLike],
    image: PathLike | None = None,
    source: SourceLike | None = None,
    intent: str = "relative",
    bpc: bool = True,
    report: PathLike | None = None,
    force: bool = False,
) -> Inspection:
    """Describe and compare any maker's RGB printer profiles. A folder stands for its profiles, and none for this one.

    With `image`, the papers are ranked by how much of that picture they hold. `source`, `intent` and `bpc` then mean
    what they do for `convert_image`.
    """
    intent = one_of("intent", intent, INTENTS)
    papers = printer_profiles([each for given in profiles for each in as_list(given)] if profiles else Path())
    if not 0 < len(papers) <= MAX_PROFILES:
        raise InputError(f"there are {len(papers)} profiles to inspect; give from 1 to {MAX_PROFILES} at a time")
    picture, space = next(iter(as_paths(image)), None), None if source is None else source_profile(source)
    output = None
    if report is not None:
        from lattreg_cli.quality.report.frame import report_output

        inputs = [*files_of(*papers, *filter(None, [space])), *as_paths(picture)]
        output = report_output(as_paths([report])[0], inputs, force)

    surveys = survey_profiles(papers)
    notes: tuple[str, ...] = ()
    if picture:
        from lattreg_cli.imaging.sampling import sample_picture
        from lattreg_cli.inspection.picture_fit import fit_picture

        sample = sample_picture(picture, space)
        fits, notes = fit_picture(sample, papers, intent, bpc), sample.notes
        surveys = [replace(survey, image=fit) for survey, fit in zip(surveys, fits, strict=True)]
    if output:
        from lattreg_cli.inspection.comparison_page import write_inspection

        write_inspection(output, papers, surveys, picture)
    return Inspection(surveys, picture, output.path if output else None, notes)
