"""The report of a comparison: the rows over time, and where in colour the last one differs from the reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.colour import hex_codes, to_relative
from lattreg_cli.comparison import text
from lattreg_cli.comparison.pairing import Pairing
from lattreg_cli.comparison.rows import ADVICE_IN_WORDS, ComparisonRow
from lattreg_cli.comparison.subject import Subject
from lattreg_cli.measurements.patches import WHITE_FLOOR
from lattreg_cli.outputs import Output
from lattreg_cli.quality.report.chart_map import LEAST_ERROR_SCALE, error_shades
from lattreg_cli.quality.report.frame import write_page
from lattreg_cli.quality.report.plots import Axis, Plot, round_ticks
from lattreg_cli.quality.wording import customer_names
from lattreg_cli.transform.cms import from_lab
from lattreg_cli.transform.spaces import built_in

# Regions of colour, by the reference's Lab relative to its paper.
_TONES = {"Shadows": (-np.inf, 40), "Midtones": (40, 70), "Highlights": (70, np.inf)}  # L*
_HUES = {"reds": 30, "oranges": 60, "yellows": 95, "greens": 145, "cyans": 215, "blues": 280, "magentas": 340}  # h_ab
_GRAY_CHROMA = 12
_MOST_ARROWS = 120  # in one panel
_ARROW_LENGTH = 25  # in a* and b*, for the larger shifts
_TIME_AXIS_LENGTH = 300
_LEAST_TICK_GAP = 0.22  # of the time axis, so that the dates do not overlap


@dataclass(frozen=True)
class Region:
    """The colours of one hue and tone."""

    mean: float  # ΔE76
    shade: str  # the colour that stands for that difference
    is_dark: bool  # whether that shade needs white text
    swatches: list[str]  # its most changed colour, in the reference and in the other


@dataclass(frozen=True)
class ShiftPanel:
    """The a*b* plane, with a line from each colour of the reference towards the other's."""

    plot: Plot
    dots: list[tuple[Array, str]]  # where each line starts, and its colour


def write_report(
    output: Output,
    reference: Subject,
    rows: Sequence[ComparisonRow],
    notes: Sequence[str],
    failures: Sequence[str],
    shop: str | None,
) -> None:
    pairing = rows[-1].pairing
    lab = _relative_lab(pairing)
    magnification = _magnification(lab)
    time_axis, times = _time_axis([reference.date, *(row.date for row in rows)])
    write_page(
        output,
        "comparison.html",
        package=__package__,
        shop=shop,
        rows=rows,
        notes=notes,
        failures=failures,
        advice_in_words=ADVICE_IN_WORDS,
        headings=text.COLUMN_HEADINGS,
        number_columns=text.NUMBER_COLUMNS,
        legend=text.COLUMN_LEGEND,
        cells=text.table_cells(reference, rows, customer_names([reference.name, *(row.name for row in rows)])),
        difference_plot=_difference_plot(time_axis, times, rows),
        ink_plot=_ink_plot(time_axis, times, rows),
        regions=_regions(lab, pairing.de76),
        panels={tone: _shift_panel(lab[:, _has_tone(lab[0], tone)], magnification) for tone in _TONES},
        magnification=magnification,
    )


def _time_axis(dates: Sequence[date | None]) -> tuple[Axis, Array]:
    """The axis, and each file's place along it: by date if the dates rise from day to day, and else in order."""
    days = np.array([each.toordinal() if each else np.nan for each in dates])
    if (np.diff(days) > 0).all():
        title, places, labels = "date", days, text.date_labels(dates)
    else:
        title, places = "row of the table", np.arange(len(dates), dtype=float)
        labels = [str(row) for row in range(1, len(dates) + 1)]
    gap = _LEAST_TICK_GAP * np.ptp(places)
    ticks = [0]
    for index, place in enumerate(places[:-1]):
        if place - places[ticks[-1]] >= gap and places[-1] - place >= gap:
            ticks.append(index)
    ticks.append(len(places) - 1)
    return Axis(title, places[ticks], _TIME_AXIS_LENGTH, [labels[index] for index in ticks]), places


def _difference_plot(time_axis: Axis, times: Array, rows: Sequence[ComparisonRow]) -> Plot:
    means, p95s = [0, *(row.mean for row in rows)], [0, *(row.p95 for row in rows)]
    lines = [("p95 dotted", np.column_stack([times, p95s])), ("mean dotted", np.column_stack([times, means]))]
    return Plot(time_axis, Axis("ΔE76 from the reference", round_ticks(max(LEAST_ERROR_SCALE, *p95s)), 140), lines)


def _ink_plot(time_axis: Axis, times: Array, rows: Sequence[ComparisonRow]) -> Plot | None:
    known = [(when, row.inks) for when, row in zip(times[1:], rows, strict=True) if row.inks]
    if not known:
        return None
    lines = [
        (f"{ink} dotted", np.array([(times[0], 100), *((when, 100 * inks[ink]) for when, inks in known)]))
        for ink in known[0][1]
    ]
    percents = np.concatenate([points[:, 1] for _, points in lines])
    step = round_ticks(max(20, np.ptp(percents)))[1]
    lowest, highest = np.floor(min(90, percents.min()) / step), np.ceil(max(105, percents.max()) / step)
    return Plot(time_axis, Axis("ink strength, %", step * np.arange(lowest, highest + 1), 140), lines)


def _relative_lab(pairing: Pairing) -> Array:
    """(2, n, 3): the reference's colours and the other's, both with the reference's lightest patch as white."""
    paper = pairing.reference_lab[pairing.rgb.min(axis=1).argmax()]
    both = np.array([pairing.reference_lab, pairing.other_lab])
    return to_relative(both, paper) if pairing.rgb.min(axis=1).max() >= WHITE_FLOOR else both


def _has_tone(lab: Array, tone: str) -> Mask:
    darkest, lightest = _TONES[tone]
    return (lab[:, 0] >= darkest) & (lab[:, 0] < lightest)


def _hue_names(lab: Array) -> Array:
    angles = np.degrees(np.arctan2(lab[:, 2], lab[:, 1]))
    gaps = np.abs((angles[:, None] - list(_HUES.values()) + 180) % 360 - 180)
    nearest = np.array(list(_HUES))[gaps.argmin(axis=1)]
    return np.where(np.hypot(lab[:, 1], lab[:, 2]) < _GRAY_CHROMA, "grays", nearest)


def _regions(lab: Array, de76: Array) -> dict[str, dict[str, Region | None]]:
    """By tone, and then by hue. A region that has no colour is None."""
    hues = _hue_names(lab[0])
    scale = max(LEAST_ERROR_SCALE, float(np.percentile(de76, 95)))

    def region(tone: str, hue: str) -> Region | None:
        rows = np.flatnonzero(_has_tone(lab[0], tone) & (hues == hue))
        if not len(rows):
            return None
        mean, most_changed = float(de76[rows].mean()), rows[de76[rows].argmax()]
        (shade,) = error_shades(np.array([mean / scale]))
        return Region(mean, shade, mean > 0.6 * scale, _screen_colours(lab[:, most_changed]))

    return {tone: {hue: region(tone, hue) for hue in ("grays", *_HUES)} for tone in _TONES}


def _magnification(lab: Array) -> int:
    """By how much the shifts are lengthened. Noise is not blown up to look like a fault."""
    shifts = np.linalg.norm((lab[1] - lab[0])[:, 1:], axis=1)
    return max(1, round(_ARROW_LENGTH / max(LEAST_ERROR_SCALE, np.percentile(shifts, 95))))


def _shift_panel(lab: Array, magnification: int) -> ShiftPanel:
    reference, other = lab[:, :: 1 + lab.shape[1] // _MOST_ARROWS]
    ticks = np.linspace(-120, 120, 5)
    starts = reference[:, 1:].clip(ticks[0], ticks[-1])
    ends = (starts + magnification * (other - reference)[:, 1:]).clip(ticks[0], ticks[-1])
    lines = [("shift", np.array(ends_of_line)) for ends_of_line in zip(starts, ends, strict=True)]
    plot = Plot(Axis("a*", ticks, 180), Axis("b*", ticks, 180), lines)
    return ShiftPanel(plot, list(zip(starts, _screen_colours(reference), strict=True)))


def _screen_colours(lab: Array) -> list[str]:
    return hex_codes(from_lab(lab, built_in("sRGB"))) if len(lab) else []
