"""What printer profiles say about their papers, side by side."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import get_args

from lattreg_cli.api.arguments import Intent, PathLike, ProfileLike, as_list, as_paths, one_of, printer_profiles, public
from lattreg_cli.errors import InputError
from lattreg_cli.inspection.survey import Survey as Survey, survey_profiles
from lattreg_cli.inspection.tabulation import surveys_as_text
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.spaces import SourceLike, files_of, source_profile

_MOST_COMPARED = 100  # every gamut is laid over every other, so the work grows with the square of their number


@dataclass(frozen=True)
class Inspection:
    """What `inspect` returns. Printing it gives the command's tables, and `as_data` gives its JSON."""

    profiles: list[Survey]  # in the order given
    image: Path | None = None
    report: Path | None = None
    notes: tuple[str, ...] = field(default=(), repr=False)

    def as_data(self) -> dict[str, object]:
        return {"profiles": [each.as_data() for each in self.profiles], "image": self.image, "report": self.report}

    def __str__(self) -> str:
        return surveys_as_text(self.profiles, self.image)


@public
def inspect(
    *profiles: ProfileLike | Iterable[ProfileLike],
    image: PathLike | None = None,
    source: SourceLike | None = None,
    intent: Intent = "relative",
    bpc: bool = True,
    report: PathLike | None = None,
    force: bool = False,
) -> Inspection:
    """Describe and compare any maker's printer profiles. A folder stands for its profiles, and none for this folder.

    With `image`, the papers are ranked by how closely they print that picture. `source`, `intent` and `bpc` then mean
    what they do for `convert_image`.
    """
    intent = one_of("intent", intent, get_args(Intent))
    named = [each for given in profiles for each in as_list(given)]
    papers = printer_profiles(named if profiles else Path())
    if not 0 < len(papers) <= _MOST_COMPARED:
        raise InputError(f"there are {len(papers)} profiles to inspect; give from 1 to {_MOST_COMPARED} at a time")
    picture = None if image is None else as_paths([image])[0]
    override = None if source is None else source_profile(source)

    # Pictures and reports need libraries that are slow to import.
    page = None
    if report is not None:
        from lattreg_cli.quality.report.frame import report_output

        inputs = [*files_of(*papers), *as_paths(picture)]
        if override:
            inputs += files_of(override)
        page = report_output(as_paths([report])[0], inputs, force)

    surveys = survey_profiles(papers)
    conversions: list[Conversion] = []
    notes: tuple[str, ...] = ()
    if picture:
        from lattreg_cli.imaging.sampling import sample_picture
        from lattreg_cli.inspection.picture_fit import rank_papers

        sample = sample_picture(picture, override)
        conversions = [Conversion(sample.source, paper, intent, bpc) for paper in papers]
        fits, notes = rank_papers(sample, conversions), sample.notes
        surveys = [replace(survey, image=fit) for survey, fit in zip(surveys, fits, strict=True)]
    if page:
        from lattreg_cli.inspection.comparison_page import write_inspection

        write_inspection(page, papers, surveys, picture, conversions)
    return Inspection(surveys, picture, page.path if page else None, notes)
