"""Surveys and matches as rows of words, which the terminal and the report share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lattreg_cli.inspection.matches import Match
from lattreg_cli.inspection.survey import Survey
from lattreg_cli.profiling.settings import ProfileSettings
from lattreg_cli.quality.wording import finding_label, format_lab
from lattreg_cli.spelling import one_line

LEGEND = (
    "Steps are in L*, perceptual / relative with black point compensation; at 0 or less, tones merge.",
    "Gray cast and smoothness are in ΔE76, and lower is better.",
    "All figures are the profile's own predictions. Only readings of a print can show how true they are.",
)
_HEADING_LENGTH = 20  # characters, on a terminal
_WIDEST_PADDING = 60  # characters; a longer cell runs on, so that one long name does not lengthen every row
_SIDE_BY_SIDE = 4  # profiles in one table; more would not fit across a page


@dataclass(frozen=True)
class TitledTable:
    """Its first row holds the headings, and its first column names the other rows."""

    title: str
    rows: list[list[str]]


def details(survey: Survey) -> list[tuple[str, str]]:
    """What the profile says of itself, as far as it says anything."""
    embedded = survey.embedded
    rows = [
        ("description", survey.description),
        ("kind", f"black-and-white ({survey.colour_space})" if survey.black_and_white else ""),
        ("copyright", survey.copyright),
        ("measured as", embedded.lighting or ""),
    ]
    if settings := embedded.settings:
        rows += [(name, getattr(settings, name)) for name in ("printer", "media", "notes", "shop")]
        rows += [] if survey.black_and_white else _colour_settings(settings)
    rows += [("finding", f"{finding_label(finding)}. {finding.message}") for finding in embedded.findings]
    rows += [("unreadable", problem) for problem in embedded.unreadable]
    return [(name, text) for name, text in rows if text.strip()]


def _colour_settings(settings: ProfileSettings) -> list[tuple[str, str]]:
    choices = [f"method {settings.method}"]
    if settings.method == "paper":
        choices += [settings.bias, settings.penalty, settings.select]
    choices.append(f"grid {settings.nodes_per_axis}")
    return [
        ("settings", ", ".join(choices)),
        ("source gamut", settings.source_gamut or ""),
        ("base profiles", ", ".join(settings.bases)),
    ]


def figure_tables(surveys: Sequence[Survey], names: Sequence[str]) -> list[TitledTable]:
    """A column for each profile. A row is left out if none of its table's profiles has that figure."""
    tables = []
    for start in range(0, len(surveys), _SIDE_BY_SIDE):
        part = slice(start, start + _SIDE_BY_SIDE)
        columns = [_figures(survey) for survey in surveys[part]]
        labels = [label for label in columns[0] if any(column[label] for column in columns)]
        rows = [[label, *(column[label] or "-" for column in columns)] for label in labels]
        tables.append(TitledTable("" if start else "Figures", [["", *names[part]], *rows]))
    return tables


def _figures(survey: Survey) -> dict[str, str | None]:
    def by_intent(steps: dict[str, float]) -> str:
        return f"{steps['perceptual']:z.2f} / {steps['relative']:z.2f}"

    def percent(share: float | None) -> str | None:
        return None if share is None else f"{share:.1%}"

    chroma = f"{survey.gray_balance['mean']:.2f} / {survey.gray_balance['max']:.2f}"
    return {
        "ICC version": survey.version,
        "paper white, Lab": format_lab(np.array(survey.paper_white)),
        "black, Lab": format_lab(np.array(survey.black)),
        "Dmax": "unknown" if survey.dmax is None else f"{survey.dmax:.2f}",
        "gamut volume": None if survey.gamut_volume is None else f"{round(survey.gamut_volume, -3):,}",
        "sRGB that prints": percent(survey.srgb_share),
        "Adobe RGB that prints": percent(survey.adobe_rgb_share),
        "gray cast, mean / max": None if survey.black_and_white else chroma,
        "tint, mean / max": chroma if survey.black_and_white else None,
        "least gray ramp step": by_intent(survey.gray_steps),
        "least shadow step": by_intent(survey.shadow_separation),
        "smoothness": f"{survey.smoothness:.2f}",
        "white is sent as": f"{255 - survey.ink_on_white:.0f}",
        "embedded patches": f"{survey.embedded.patches:,}" if survey.embedded.patches else "none",
    }


def comparison_tables(surveys: Sequence[Survey], names: Sequence[str], image: Path | None) -> list[TitledTable]:
    tables = []
    if sum(not survey.black_and_white for survey in surveys) > 1:
        tables.append(_coverage_table(surveys, names))
    if image:
        tables.append(_ranking_table(surveys, names, image))
    return tables


def _coverage_table(surveys: Sequence[Survey], names: Sequence[str]) -> TitledTable:
    gamuts = {index: survey.covered_by for index, survey in enumerate(surveys) if survey.covered_by}
    rows = [["gamut of", *(f"by {index + 1}" for index in gamuts)]]
    for index, shares in gamuts.items():
        cells = ["-" if other == index else f"{shares[other]:.0%}" for other in gamuts]
        rows.append([f"{index + 1}. {names[index]}", *cells])
    return TitledTable("How much of each gamut the others cover", rows)


def _ranking_table(surveys: Sequence[Survey], names: Sequence[str], image: Path) -> TitledTable:
    fits = [(survey.image, name) for survey, name in zip(surveys, names, strict=True) if survey.image]
    rows = [["", "rank", "mean ΔE76", "in gamut"]]
    for fit, name in sorted(fits, key=lambda entry: entry[0].rank):
        rows.append([name, str(fit.rank), f"{fit.mean_delta_e:.2f}", f"{fit.share:.1%}"])
    return TitledTable(f"How closely each paper prints {one_line(image.name)}", rows)


def surveys_as_text(surveys: Sequence[Survey], image: Path | None) -> str:
    names = [Path(survey.profile).name for survey in surveys]
    if len(set(names)) < len(names):
        names = [survey.profile for survey in surveys]
    is_several = len(surveys) > 1

    blocks, headings = [], []
    for number, (survey, name) in enumerate(zip(surveys, names, strict=True), 1):
        prefix = f"{number}. " if is_several else ""
        blocks.append([one_line(prefix + survey.profile), *_aligned(details(survey), indent="  ")])
        headings.append(prefix + _shortened(name))
    for table in figure_tables(surveys, headings):
        blocks.append(_aligned(table.rows) if is_several else _aligned(table.rows[1:], indent="  "))
    for table in comparison_tables(surveys, names, image):
        blocks.append([table.title, *_aligned(table.rows)])
    return "\n\n".join("\n".join(block) for block in [*blocks, LEGEND])


def _shortened(name: str) -> str:
    """The end of a profile's name, which is where papers of one printer differ."""
    stem = Path(name).stem
    return stem if len(stem) <= _HEADING_LENGTH else "..." + stem[3 - _HEADING_LENGTH :]


def matches_as_text(matches: Sequence[Match], source: str) -> str:
    is_reverse = matches[0].source_rgb is not None
    last_headings = [source] if is_reverse else ["ΔE76", "gamut"]
    rows = [["colour", "printer RGB", "prints as Lab", "on screen", *last_headings]]
    for match in matches:
        row = [match.name, _numbers(match.rgb), _numbers(match.printed_lab), match.printed_hex]
        if match.source_rgb:
            row.append(_numbers(match.source_rgb))
        else:
            row += [f"{match.delta_e:4.1f}", "in" if match.in_gamut else "OUT"]
        rows.append(row)
    return "\n".join(_aligned(rows))


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:z5.1f}" for value in values)


def _aligned(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    """Columns padded with spaces. A file's own words lose their control characters."""
    cells = [[cell if cell.isprintable() else one_line(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*cells, strict=True)]
    return [indent + "   ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
