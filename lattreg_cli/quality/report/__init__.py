"""One self-contained HTML page about a profile: a verdict, the figures and pictures of them."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import jinja2

from lattreg_cli.files import write_atomically
from lattreg_cli.icc.tags import creation_time
from lattreg_cli.quality.differences import ErrorStats
from lattreg_cli.quality.report import chart_map, plots, proofs
from lattreg_cli.quality.report.verdict import give_verdict
from lattreg_cli.quality.summary import Summary, contest_lines, format_lab, trait_rows, worst_patches


def write_report(path: Path, summary: Summary, failures: Sequence[str], inputs: Iterable[Path] = ()) -> None:
    """`failures` are all the reasons that the run failed, those of the summary's gates among them."""
    write_atomically(path, render_report(summary, failures).encode("utf-8", "replace"), inputs)


def render_report(summary: Summary, failures: Sequence[str]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    evaluation, gray = summary.evaluation, summary.profiles[0].traits.gray
    profile = evaluation.profile
    files = {*summary.assessment.misreads.chart.files, *(each.evaluation.profile.name for each in summary.profiles)}

    def without_folders(text: str) -> str:
        """The page is for a customer, who need not see how the shop files its work."""
        for file in sorted(filter(None, files), key=len, reverse=True):
            text = text.replace(file, Path(file).name)
        return text

    environment.filters |= {"without_folders": without_folders, "lab": format_lab, "stats": ErrorStats.of}
    return environment.get_template("report.html").render(
        summary=summary,
        evaluation=evaluation,
        verdict=give_verdict(summary, failures),
        traits=[trait_rows(scored) for scored in summary.profiles],
        contests=[contest_lines(scored) for scored in summary.profiles],
        worst=worst_patches(evaluation),
        histogram=plots.histogram(evaluation.print.de76),
        chart=chart_map.chart_map(summary.assessment.misreads, profile),
        gray_curves=plots.gray_curves(profile),
        gray_cast=gray and plots.gray_cast(gray),
        slices=plots.gamut_slices(profile),
        gradients=proofs.proofed_gradients(profile),
        date=creation_time().date(),
        version=version("lattreg"),
    )
