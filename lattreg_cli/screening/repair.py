"""Choosing the slips that clearly explain a chart's misfits, and undoing them.

A strip of an ordered chart holds neighbouring colours, so its wrong readings bear one another out. A slip is
therefore judged by how well the whole chart agrees with itself once the slip is undone.
"""

from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array, Indices, Mask
from lattreg_cli.color import delta_e76
from lattreg_cli.regression.robust import typical_error
from lattreg_cli.screening.neighbours import MEDIAN_SCORE, Predictor, scores
from lattreg_cli.screening.outliers import Verdict, is_misfit, judge
from lattreg_cli.screening.slips import Route, Slip, clusters, propose, propose_between, surprise

LEAST_GAIN = 25.0  # in log-likelihood
_UNEXPLAINED = 11.0  # the price of calling a reading an outlier, or lost: as for a standard score of 9
_WHOLE_STRIP_BONUS = 5.0
_PRICE_OF_A_MOVE, _PRICE_OF_A_VAIN_MOVE = 0.05, 3.0  # so that a repair stops where it no longer helps
_STRAINED = 3.5  # a standard score that one sound reading in a hundred reaches
_SHORTEST_RUN, _GAP_IN_A_RUN = 6, 4
_SMUDGE_SCORE = 7.0
_MAX_MISFIT_SHARE = 0.2  # of a repaired strip
_ROUNDS = 8
_CANDIDATES = 40  # looked at closely in one round


@dataclass(frozen=True)
class Outcome:
    slips: list[Slip]
    source: Indices  # for each patch, the row that holds its reading
    present: Mask  # False where a shift lost the reading
    doubted: Mask  # left out for lying in a run of bad readings
    verdict: Verdict


def undo_slips(rgb: Array, lab: Array, routes: list[Route]) -> Outcome:
    source, present, settled = np.arange(len(lab)), np.ones(len(lab), bool), np.zeros(len(lab), bool)
    everyone = Predictor(rgb, present.copy())
    slips: list[Slip] = []
    verdict = judge(everyone, lab, present)
    for _ in range(_ROUNDS):
        found = _Trial(everyone, lab[source], verdict, settled).choose(routes)
        if not found:
            break
        for slip in found:
            targets, holders, lost = slip.moves()
            source[targets], present[lost] = source[holders], False
        slips += found
        verdict = judge(everyone, lab[source], present)
    doubted = np.zeros(len(lab), bool)
    for _ in range(_ROUNDS):
        among = _among_outliers(present & ~verdict.trusted, routes) & verdict.trusted & ~settled
        if not among.any():
            break
        doubted |= among
        verdict = judge(everyone, lab[source], present & ~doubted)
    return Outcome(slips, source, present, doubted, verdict)


def _among_outliers(bad: Mask, routes: list[Route]) -> Mask:
    """The patches within runs of bad readings, such as a strip read in place of another. They fit only by chance."""
    among = np.zeros_like(bad)
    for route in routes:
        for run in clusters(bad[route.patches], _GAP_IN_A_RUN):
            if len(run) >= _SHORTEST_RUN:
                among[route.patches[run[0] : run[-1]]] = True
    return among


@dataclass(frozen=True)
class _State:
    values: Array  # the readings, with predictions in place of those that are not believed
    believed: Mask
    expected: Array
    score: Array
    cost: float  # the negative log-likelihood of each value given the others, summed


class _Trial:
    """One round of trying slips on the chart as it stands."""

    def __init__(self, everyone: Predictor, lab: Array, verdict: Verdict, settled: Mask) -> None:
        self.everyone, self.lab, self.verdict, self.settled = everyone, lab, verdict, settled
        self.state = self._state(np.where(verdict.trusted[:, None], lab, verdict.expected), verdict.trusted)

    def choose(self, routes: list[Route]) -> list[Slip]:
        """The clear slips, best first. Their patches are marked as settled, and no later slip may move them."""
        verdict = self.verdict
        rough_spread = np.full(len(self.lab), max(typical_error(delta_e76(self.lab, verdict.rough)), 1) / MEDIAN_SCORE)
        spread = np.linalg.det(verdict.whitening) ** (-1 / 3)
        proposed = [
            slip
            for route in routes
            for expected, error in ((verdict.expected, spread), (verdict.rough, rough_spread))
            for slip in propose(route, self.lab, expected, error, self.settled)
        ]
        strained = (scores(verdict.whitening, self.lab - verdict.expected) > _STRAINED) & ~self.settled
        proposed += [slip for route in routes for slip in propose_between(route, strained)]
        gains = {slip: self._gain(slip) for slip in dict.fromkeys(proposed) if slip.is_possible}
        promising = sorted((slip for slip in gains if gains[slip] > -LEAST_GAIN), key=lambda slip: -gains[slip])
        refined = dict(self._refine(slip, gains[slip]) for slip in promising[:_CANDIDATES])

        claimed, winners = np.zeros(len(self.lab), bool), []
        for slip in sorted(refined, key=lambda slip: -refined[slip]):
            if refined[slip] > LEAST_GAIN and claimed[slip.patches].mean() < 0.4 and self._explains(slip):
                claimed[slip.patches] = True
                winners.append(slip)
        # Shifts go last: one end of a shift repeats the next strip's reading, so it may seem to reach into that strip.
        chosen = []
        for winner in sorted(winners, key=lambda slip: slip.kind == "shifted"):
            slip, gain = self._refine(winner, self._gain(winner))
            if gain > LEAST_GAIN and self._explains(slip):
                self.state = self._undone(slip)
                self.settled[slip.patches] = True
                chosen.append(slip)
        return chosen

    def _refine(self, slip: Slip, gain: float) -> tuple[Slip, float]:
        while True:
            gains = {other: self._gain(other) for other in slip.variations()}
            best = max(gains, key=lambda other: gains[other], default=slip)
            if gains.get(best, gain) <= gain:
                return slip, gain
            slip, gain = best, gains[best]

    def _gain(self, slip: Slip) -> float:
        moved = slip.patches
        if self.settled[moved].any():
            return -np.inf
        state = self._undone(slip)
        price = _PRICE_OF_A_MOVE * len(moved) + _PRICE_OF_A_VAIN_MOVE * (~state.believed[moved]).sum()
        return self.state.cost - state.cost - price + _WHOLE_STRIP_BONUS * slip.fills_strips

    def _undone(self, slip: Slip) -> _State:
        targets, holders, lost = slip.moves()
        values, believed = self.state.values.copy(), self.state.believed.copy()
        values[targets], believed[targets] = self.lab[holders], True
        state = self._state(values, believed)
        # A smudge within the strip is an outlier of its own, and no reason to doubt the slip.
        worst = targets[state.score[targets] > max(_SMUDGE_SCORE, state.score[targets].max() / 2)]
        absent = np.concatenate([lost, worst[: int(_MAX_MISFIT_SHARE * len(targets))]])
        if not len(absent):
            return state
        values[absent], believed[absent] = state.expected[absent], False
        return self._state(values, believed)

    def _state(self, values: Array, believed: Mask) -> _State:
        expected = self.everyone.predict(values)
        score = scores(self.verdict.whitening, values - expected)
        return _State(values, believed, expected, score, float(np.where(believed, surprise(score), _UNEXPLAINED).sum()))

    def _explains(self, slip: Slip) -> bool:
        """Whether the moved readings fit their new patches about as well as readings do elsewhere."""
        targets, state = slip.moves()[0], self._undone(slip)
        misfits = ~state.believed | is_misfit(self.everyone.rgb, delta_e76(state.values, state.expected), state.score)
        return bool(misfits[targets].mean() <= _MAX_MISFIT_SHARE and np.median(state.score[targets]) < 2 * MEDIAN_SCORE)
