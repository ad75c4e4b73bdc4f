"""Fit the limits of the checks to real charts, and score them with each printer left out in turn.

python -m benchmarks.calibrate_checks limits [--seeds 0 1]     # the limits on each check's statistic
python -m benchmarks.calibrate_checks kriging                  # the numbers of the neighbours' predictions

A limit lies beyond the most extreme statistic of any sound trial, by a share of that one's distance from the median.
The statistics are kept on disk, so only the first run is slow. Add --fresh after changing how one is worked out.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np

from benchmarks.real_charts import RealChart, Trial, cached_fit, real_charts, remembered, trials
from benchmarks.tables import print_table
from lattreg_cli.checks import inks, thresholds, white_and_black, whole_print
from lattreg_cli.checks.inference import lengths, student_t_nll
from lattreg_cli.checks.mismatch import unpredictability
from lattreg_cli.checks.neighbours import Neighbours
from lattreg_cli.checks.order import SlipSearch
from lattreg_cli.checks.outliers import leeway, patch_limits
from lattreg_cli.checks.pipeline import find_regions
from lattreg_cli.checks.state import ScreeningState
from lattreg_cli.checks.typical import typical_printer
from lattreg_cli.checks.working_spaces import likeness

MARGIN = 0.15
SOUND_READINGS_KEPT = 0.9995  # the outlier rule is fitted to readings, not to charts, and may cost one in 2,000


@dataclass(frozen=True)
class Limit:
    name: str  # in lattreg_cli.checks.thresholds
    sign: int  # 1 if a fault raises the statistic, and -1 if it lowers it
    mistake: str = ""  # the one that it should catch


LIMITS = (
    Limit("OUTLIER_SCORE", 1, "five smudges"),
    Limit("SLIP_EVIDENCE", 1, "strip reversed"),
    Limit("MOST_UNPREDICTABLE", 1),
    Limit("UNEVEN_EVIDENCE", 1, "ink fades by 12%"),
    Limit("PAGE_OVER_NOISE", 1, "last third dim"),
    Limit("STRIP_OVER_NOISE", 1, "ink fades by 12%"),
    Limit("IMPOSSIBLE_ERROR", 1),
    Limit("WHITE_BELOW_TINTS", 1, "white stained"),
    Limit("DOUBTFUL_END", 1, "white stained"),
    Limit("YELLOW_PAPER", 1, "white stained"),
    Limit("MANAGED_CERTAIN", -1, "colour managed"),
    Limit("MANAGED_LIKELY", -1, "colour managed"),
    Limit("MANAGED_CYAN_TURN", -1, "colour managed"),
    Limit("WEAK_INK", -1),
    Limit("WEAK_IN_GRAYS", -1, "ink 35% weak"),
    Limit("WEAK_SOLID", -1),
    Limit("SHADOW_REVERSAL", 1, "too much ink"),
    Limit("FLAT_RAMP", 1, "too much ink"),
    Limit("POOR_FIT", 1),
)


def statistics(trial: Trial) -> dict[str, list[float]]:
    """The values that each limit is compared with in this trial."""
    with patch.object(thresholds, "SLIP_EVIDENCE", np.inf):
        state = ScreeningState.in_order(trial.patches, [base.predict for base in trial.bases])
    found = {**_of_readings(trial, state), **_of_white_and_black(state)}
    if trial.mistake in ("", "ink fades by 12%", "last third dim"):
        found |= _of_unevenness(trial, state)
    if trial.mistake in ("", "colour managed", "ink 35% weak", "too much ink"):
        found |= _of_the_whole_print(trial, state)
    return {name: np.ravel(values).tolist() for name, values in found.items()}


def _of_readings(trial: Trial, state: ScreeningState) -> dict[str, object]:
    patches, consensus = state.patches, state.consensus
    floor = patch_limits(patches.rgb, 0)
    allowance = patch_limits(patches.rgb, consensus.spread) - floor
    scores = thresholds.OUTLIER_SCORE * (lengths(consensus.errors) - floor) / allowance
    judged = list(trial.spoiled_rows) or ~(patches.is_white | patches.is_black)
    everyone = consensus.neighbours.trusting(state.present)
    with patch.object(thresholds, "SLIP_EVIDENCE", 0):
        slips = SlipSearch(everyone, patches.lab, consensus, ~state.present).find(state.orders)
    search = SlipSearch(everyone, patches.lab, consensus, ~state.present)
    return {
        "OUTLIER_SCORE": scores[judged],
        "SLIP_EVIDENCE": max(map(search.gain, slips), default=0),
        "MOST_UNPREDICTABLE": unpredictability(state),
    }


def _of_white_and_black(state: ScreeningState) -> dict[str, object]:
    white, ends = state.patches.is_white, state.patches.is_white | state.patches.is_black
    return {
        "IMPOSSIBLE_ERROR": lengths(state.errors_at_ends)[ends].max(),
        "WHITE_BELOW_TINTS": white_and_black.below_tints(state)[white].max(),
        "DOUBTFUL_END": white_and_black.doubt_scores(state)[ends].max(),
        "YELLOW_PAPER": state.patches.lab[white, 2].max(),
    }


def _of_unevenness(trial: Trial, state: ScreeningState) -> dict[str, object]:
    """A part is shuffled, so any unevenness in it is chance. A whole chart has some that is real, but harmless."""
    is_whole = trial.patches is trial.chart.patches
    lenient = {"PAGE_OVER_NOISE": 0, "STRIP_OVER_NOISE": 0} if is_whole else {"UNEVEN_EVIDENCE": 0, "WORTH_A_LOOK": 5}
    with patch.multiple(thresholds, **lenient):
        found = find_regions(state, state, state.consensus.smooth)[0]
    by_size = {"PAGE_OVER_NOISE": 0.0, "STRIP_OVER_NOISE": 0.0}
    for each in found:
        name = "STRIP_OVER_NOISE" if each.region.slope or each.share < thresholds.FEW else "PAGE_OVER_NOISE"
        by_size[name] = max(by_size[name], each.visible_size / each.noise)
    by_evidence = {"UNEVEN_EVIDENCE": max((each.evidence for each in found), default=0)}
    return by_size if is_whole else by_evidence | by_size if trial.mistake else by_evidence


def _of_the_whole_print(trial: Trial, state: ScreeningState) -> dict[str, object]:
    patches = state.patches.take(np.flatnonzero(white_and_black.kept_readings(state)))
    model = cached_fit(patches.rgb, patches.lab, trial.bases)
    like = likeness(patches.rgb, patches.lab, model.paper, model.black_lightness)
    found = {
        "MANAGED_CERTAIN": like.unlikeness,
        "MANAGED_LIKELY": like.sure_distance,
        "MANAGED_CYAN_TURN": min(like.cyan_turn, 45) if like.sure_distance < thresholds.MANAGED_WITH_CYANS else [],
        "WEAK_INK": [inks.ink_against_base(patches, model, base)[1] for base in trial.bases],
        "POOR_FIT": whole_print.scaled_error(patches, model),
    }
    if not inks.shows_inks(patches):
        return found
    return found | {
        "WEAK_IN_GRAYS": inks.ink_in_grays(model)[1],
        "WEAK_SOLID": inks.ink_in_solids(model)[1],
        "SHADOW_REVERSAL": inks.shadow_reversal(patches, model),
        "FLAT_RAMP": inks.flat_ramp(patches, model),
    }


def fitted(limit: Limit, sound: np.ndarray) -> float:
    values = limit.sign * sound
    if limit.name == "OUTLIER_SCORE":
        return float(np.quantile(values, SOUND_READINGS_KEPT))
    return float(limit.sign * (values.max() + MARGIN * (values.max() - np.median(values))))


def limits(charts: Sequence[RealChart], seeds: Sequence[int], fresh: bool) -> None:
    records = [
        (trial, remembered(f"{seed} {number} {trial.name}".encode(), lambda trial=trial: statistics(trial), fresh))
        for seed in seeds
        for number, trial in enumerate(trials(charts, seed))
    ]
    rows = []
    for limit in LIMITS:
        cases = [(trial, value) for trial, found in records for value in found.get(limit.name, [])]
        values = np.array([value for _, value in cases])
        printers = np.array([trial.chart.printer for trial, _ in cases])
        mistakes = np.array([trial.mistake for trial, _ in cases])
        is_sound = mistakes == ""
        without = {printer: fitted(limit, values[is_sound & (printers != printer)]) for printer in set(printers)}
        is_past = limit.sign * values > limit.sign * np.array([without[printer] for printer in printers])
        caught = f"{limit.mistake}: {is_past[mistakes == limit.mistake].mean():.0%}" if limit.mistake else ""
        alarms = f"{is_past[is_sound].sum()} of {is_sound.sum()}"
        rows.append(
            [limit.name, float(getattr(thresholds, limit.name)), fitted(limit, values[is_sound]), alarms, caught]
        )
    header = ["Limit", "Shipped", "Fitted", "Sound but past it, printer left out", "Caught, printer left out"]
    print_table(f"Limits of the checks, fitted to {len(charts)} real charts", header, rows)


def kriging(charts: Sequence[RealChart]) -> None:
    """Each number is halved and doubled. The score is the mean negative log-likelihood of the sound readings."""
    sound = [trial for trial in trials(charts, 0) if not trial.mistake and not trial.bases]
    printers = np.array([trial.chart.printer for trial in sound])

    def costs(name: str, value: float) -> np.ndarray:
        with patch.object(thresholds, name, value):
            return np.array([_cost(trial) for trial in sound])

    rows = []
    for name in (
        "KRIGING_LENGTH",
        "KRIGING_NOISE",
        "KRIGING_CREASE",
        "KRIGING_GRAY_STEP",
        "LOCAL_SHARE",
        "FACE_LEEWAY",
    ):
        shipped = getattr(thresholds, name)
        origin = 1 if name in ("LOCAL_SHARE", "FACE_LEEWAY") else 0
        tried = [origin + factor * (shipped - origin) for factor in (0.5, 1, 2)]
        table = np.array([costs(name, value) for value in tried])
        chosen = [table[:, printers != printer].mean(axis=1).argmin() for printer in printers]
        left_out = table[chosen, np.arange(len(sound))].mean()
        rows.append(
            [
                name,
                f"{shipped:g}",
                f"{tried[table.mean(axis=1).argmin()]:g}",
                f"{table[1].mean():.3f}",
                f"{left_out:.3f}",
            ]
        )
    header = ["Number", "Shipped", "Best", "Score as shipped", "Score if chosen with the printer left out"]
    print_table("The neighbours' predictions in the checks, on sound real charts", header, rows)


def _cost(trial: Trial) -> float:
    rgb, lab, everyone = trial.patches.rgb, trial.patches.lab, np.ones(len(trial.patches), bool)
    neighbours = Neighbours(rgb, everyone)
    errors = neighbours.errors(lab - typical_printer(rgb))
    spread = neighbours.spread(errors) * leeway(rgb)
    costs = (
        student_t_nll(lengths(errors) / (scale * spread)) + 3 * np.log(scale * spread)
        for scale in np.linspace(0.4, 1.2, 17)
    )
    return float(min(cost.mean() for cost in costs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["limits", "kriging"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--fresh", action="store_true", help="work out the statistics again")
    arguments = parser.parse_args()
    if arguments.what == "limits":
        limits(real_charts(), arguments.seeds, arguments.fresh)
    else:
        kriging(real_charts())


if __name__ == "__main__":
    main()
