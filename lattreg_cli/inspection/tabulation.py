"""Surveys and matches as rows of words, which the terminal and the report share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lattreg_cli.inspection.matches import Match
from lattreg_cli.inspection.survey import Survey
from lattreg_cli.quality.wording import finding_label, format_lab
from lattreg_cli.spelling import one_line

Rows = list[list[str]]
_HEADING_LENGTH = 20  # characters, on a terminal
_SIDE_BY_SIDE = 4  # profiles in one table; more would not fit across a page


@dataclass(frozen=True)
class Grid:
    """A table whose first row holds the headings, and whose first column names the other rows."""

    title: str
    rows: Rows


def figure_rows(survey: Survey) -> dict[str, str]:
    def least(steps: dict[str, float]) -> str:
        return f"{steps['perceptual']:z.2f} / {steps['relative']:z.2f}"

    return {
        "ICC version": survey.version,
        "paper white, Lab": format_lab(np.array(survey.paper_white)),
        "black, Lab": format_lab(np.array(survey.black)),
        "Dmax": "unknown" if survey.dmax is None else f"{survey.dmax:.2f}",
        "gamut volume": f"{round(survey.gamut_volume, -3):,}",
        "sRGB that prints": f"{survey.srgb_share:.1%}",
        "Adobe RGB that prints": f"{survey.adobe_rgb_share:.1%}",
        "gray cast, mean / max": f"{survey.gray_balance['mean']:.2f} / {survey.gray_balance['max']:.2f}",
        "least gray ramp step": least(survey.gray_steps),
        "least shadow step": least(survey.shadow_separation),
        "smoothness": f"{survey.smoothness:.2f}",
        "white is sent as": f"{255 - survey.ink_on_white:.0f}",
        "embedded patches": f"{survey.embedded.patches:,}" if survey.embedded.patches else "none",
    }


LEGEND = (
    "Steps are in L*, perceptual / relative with black point compensation; at 0 or less, tones merge.",
    "Gray cast and smoothness are in ΔE76, and lower is better.",
    "All figures are the profile's own predictions. Only readings of a print can show how true they are.",
)


def details(survey: Survey) -> list[tuple[str, str]]:
    """What the profile says of itself, as far as it says anything."""
    embedded, rows = survey.embedded, [("description", survey.description), ("copyright", survey.copyright)]
    rows.append(("measured as", embedded.lighting or ""))
    if settings := embedded.settings:
        method = [settings.bias, settings.penalty, settings.select] if settings.method == "paper" else []
        how = ", ".join([f"method {settings.method}", *method, f"grid {settings.nodes_per_axis}"])
        rows += [(name, getattr(settings, name)) for name in ("printer", "media", "notes", "shop")]
        rows += [("settings", how), ("source gamut", settings.source_gamut or "")]
        rows.append(("base profiles", ", ".join(settings.bases)))
    rows += [("finding", f"{finding_label(finding)}. {finding.message}") for finding in embedded.findings]
    rows += [("unreadable", problem) for problem in embedded.unreadable]
    return [(name, text) for name, text in rows if text.strip()]


def figure_grids(surveys: Sequence[Survey], names: Sequence[str]) -> list[Grid]:
    columns, grids = [figure_rows(survey) for survey in surveys], []
    for start in range(0, len(surveys), _SIDE_BY_SIDE):
        part = slice(start, start + _SIDE_BY_SIDE)
        rows = [[name, *(column[name] for column in columns[part])] for name in columns[0]]
        grids.append(Grid("" if start else "Figures", [["", *names[part]], *rows]))
    return grids


def comparison_grids(surveys: Sequence[Survey], names: Sequence[str], image: Path | None) -> list[Grid]:
    grids = []
    if len(surveys) > 1:
        numbers = [str(number + 1) for number in range(len(surveys))]
        rows = [
            [f"{numbers[row]}. {names[row]}"]
            + ["-" if column == row else f"{share:.0%}" for column, share in enumerate(survey.covered_by)]
            for row, survey in enumerate(surveys)
        ]
        grids.append(
            Grid("How much of each gamut the others cover", [["gamut of", *(f"by {n}" for n in numbers)], *rows])
        )
    fits = [(survey.image, name) for survey, name in zip(surveys, names, strict=True) if survey.image]
    if image:
        ranked = sorted(fits, key=lambda entry: entry[0].rank)
        rows = [[name, str(fit.rank), f"{fit.share:.1%}", f"{fit.mean_delta_e:.2f}"] for fit, name in ranked]
        grids.append(
            Grid(f"How much of {one_line(image.name)} each paper holds", [["", "rank", "in gamut", "mean ΔE76"], *rows])
        )
    return grids


def surveys_as_text(surveys: Sequence[Survey], image: Path | None) -> str:
    names = [Path(survey.profile).name for survey in surveys]
    names = names if len(set(names)) == len(names) else [survey.profile for survey in surveys]
    numbers = [f"{number + 1}. " if len(surveys) > 1 else "" for number in range(len(surveys))]
    blocks = [
        [one_line(number + survey.profile), *_aligned(details(survey), "  ")]
        for number, survey in zip(numbers, surveys, strict=True)
    ]
    figures = figure_grids(surveys, [number + _shortened(name) for number, name in zip(numbers, names, strict=True)])
    blocks += [_aligned(grid.rows) if len(surveys) > 1 else _aligned(grid.rows[1:], "  ") for grid in figures]
    blocks += [[grid.title, *_aligned(grid.rows)] for grid in comparison_grids(surveys, names, image)]
    return "\n\n".join("\n".join(block) for block in [*blocks, LEGEND])


def _shortened(name: str) -> str:
    """The end of a profile's name, which is where papers of one printer differ."""
    stem = Path(name).stem
    return stem if len(stem) <= _HEADING_LENGTH else "..." + stem[3 - _HEADING_LENGTH :]


def matches_as_text(matches: Sequence[Match], source: str) -> str:
    def levels(rgb: Iterable[float]) -> str:
        return " ".join(f"{level:5.1f}" for level in rgb)

    is_reverse = matches[0].source_rgb is not None
    rows = [["colour", "printer RGB", "prints as Lab", "on screen", *([source] if is_reverse else ["ΔE76", "gamut"])]]
    for match in matches:
        outcome = [f"{match.delta_e or 0:4.1f}", "in" if match.in_gamut else "OUT"]
        lab = " ".join(f"{value:z5.1f}" for value in match.printed_lab)
        cells = [levels(match.rgb), lab, match.printed_hex]
        rows.append([match.name, *cells, *([levels(match.source_rgb)] if match.source_rgb else outcome)])
    return "\n".join(_aligned(rows))


def _aligned(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    """Columns padded with spaces. A file's own words lose their control characters."""
    cells = [[cell if cell.isprintable() else one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [indent + "   ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
