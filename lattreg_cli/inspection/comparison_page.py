"""The HTML report of `inspect`."""

from collections.abc import Sequence
from pathlib import Path

from lattreg_cli.icc.container import Profile
from lattreg_cli.inspection import tabulation
from lattreg_cli.inspection.proofs import proofs_of
from lattreg_cli.inspection.survey import Survey
from lattreg_cli.outputs import Output
from lattreg_cli.quality.report.frame import write_page
from lattreg_cli.quality.report.overlay import overlay_of
from lattreg_cli.quality.report.tones import tones_of
from lattreg_cli.transform.conversion import Conversion


def write_inspection(
    output: Output,
    profiles: Sequence[Profile],
    surveys: Sequence[Survey],
    image: Path | None,
    conversions: Sequence[Conversion],
) -> None:
    """`conversions` print the image on each paper."""
    overlay = overlay_of(profiles)
    names = [shown.name for shown in overlay.profiles]
    shops = {survey.embedded.settings.shop for survey in surveys if survey.embedded.settings} - {""}
    write_page(
        output,
        "inspection.html",
        package=__package__,
        title=surveys[0].description if len(surveys) == 1 else f"{len(surveys)} printer profiles compared",
        shop=shops.pop() if len(shops) == 1 else "",
        details=list(zip(names, map(tabulation.details, surveys), strict=True)),
        figures=tabulation.figure_tables(surveys, names),
        legend=tabulation.LEGEND,
        comparisons=tabulation.comparison_tables(surveys, names, image),
        proofs=_captioned_proofs(image, conversions, surveys, names) if image else [],
        overlay=overlay,
        tones=[
            (name, tones_of(profile))
            for name, profile, survey in zip(names, profiles, surveys, strict=True)
            if survey.black_and_white
        ],
    )


def _captioned_proofs(
    image: Path, conversions: Sequence[Conversion], surveys: Sequence[Survey], names: Sequence[str]
) -> list[tuple[str, str]]:
    """The picture itself, and then its proofs from the closest to the furthest."""
    original, *proofs = proofs_of(image, conversions)
    by_rank = {}
    for survey, name, proof in zip(surveys, names, proofs, strict=True):
        if fit := survey.image:
            by_rank[fit.rank] = (f"{fit.rank}. {name}: {fit.mean_delta_e:.1f} ΔE76 from the picture", proof)
    return [(image.name, original), *(by_rank[rank] for rank in sorted(by_rank))]
