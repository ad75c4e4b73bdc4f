"""The report on a profile's accuracy: what was found, a verdict, the figures and pictures of them."""

from collections.abc import Sequence

import numpy as np

from lattreg_cli.icc.container import Profile
from lattreg_cli.outputs import Output
from lattreg_cli.quality.differences import ErrorStats
from lattreg_cli.quality.report.chart_map import chart_map
from lattreg_cli.quality.report.frame import write_page
from lattreg_cli.quality.report.overlay import overlay_of
from lattreg_cli.quality.report.plots import Axis, Plot, histogram, round_ticks
from lattreg_cli.quality.report.tones import tones_of
from lattreg_cli.quality.summary import Summary, contest_lines, trait_rows, worst_patches
from lattreg_cli.quality.traits import GrayCast, black_lightness
from lattreg_cli.quality.wording import finding_label, format_lab, without_repeats
from lattreg_cli.transform.cms import from_lab


def write_report(output: Output, summary: Summary, failures: Sequence[str]) -> None:
    """`failures` are all the reasons that the run failed, those of the summary's gates among them."""
    evaluation, gray = summary.evaluation, summary.profiles[0].traits.gray
    profiles = [each.evaluation.profile for each in summary.profiles]
    write_page(
        output,
        "report.html",
        files=[*summary.assessment.misreads.chart.files, *(profile.name for profile in profiles)],
        summary=summary,
        evaluation=evaluation,
        verdict=summary.verdict(without_repeats(failures, summary.findings)),
        traits=[trait_rows(scored) for scored in summary.profiles],
        contests=[contest_lines(scored) for scored in summary.profiles],
        worst=worst_patches(evaluation),
        histogram=histogram(evaluation.print.de76),
        chart=chart_map(summary.assessment.misreads, evaluation),
        gray_curves=gray_curves(evaluation.profile),
        gray_cast=gray and gray_cast(gray),
        overlay=overlay_of(profiles),
        tones=tones_of(evaluation.profile, evaluation.patches) if evaluation.is_of_tones else None,
        finding_label=finding_label,
        stats_of=ErrorStats.of,
        format_lab=format_lab,
    )


def gray_curves(profile: Profile) -> Plot:
    """The RGB that the profile sends for each neutral, from the printer's black up."""
    grays = np.linspace([black_lightness(profile), 0, 0], [100, 0, 0], 101)
    channels = zip(("red", "green", "blue"), 255 * from_lab(grays, profile).T, strict=True)
    lines = [(name, np.column_stack([grays[:, 0], values])) for name, values in channels]
    return Plot(_lightness_axis(), Axis("printer RGB", np.array([0, 64, 128, 192, 255]), 140), lines)


def gray_cast(gray: GrayCast) -> Plot:
    upper = round_ticks(max(2, np.abs(gray.lab[:, 1:]).max()), 2)
    lines = [("a-star", gray.lab[:, [0, 1]]), ("b-star", gray.lab[:, [0, 2]])]
    return Plot(_lightness_axis(), Axis("a*, b*", np.concatenate([-upper[:0:-1], upper]), 140), lines)


def _lightness_axis() -> Axis:
    return Axis("L* of the gray", np.linspace(0, 100, 6), 300)
