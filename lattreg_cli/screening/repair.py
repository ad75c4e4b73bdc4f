"""Choosing the slips that clearly explain a chart's misfits, and undoing them.

A strip of an ordered chart holds neighbouring colours, so its wrong readings bear one another out. A slip is
therefore judged by how well the whole chart agrees with itself once the slip is undone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array, Indices, Mask
from lattreg_cli.colour import delta_e76
from lattreg_cli.regression.robust import typical_error
from lattreg_cli.screening.neighbours import MEDIAN_SCORE, Predictor, scores
from lattreg_cli.screening.outliers import Consensus, find_consensus, is_misfit
from lattreg_cli.screening.slips import LEAST_GAIN, Route, Slip, climb, propose, propose_between, surprise

_UNEXPLAINED = 11.0  # the price of calling a reading an outlier, or lost: as for a standard score of 9
_WHOLE_STRIP_BONUS = 5.0
_PRICE_OF_A_MOVE, _PRICE_OF_A_VAIN_MOVE = 0.05, 3.0  # so that a repair stops where it no longer helps
_STRAINED = 3.5  # a standard score that one sound reading in a hundred reaches
_MOST_OVERLAP = 0.4  # of a slip with better ones
_LEAST_MOVE = 5.0  # ΔE76; along a fine ramp, a printer that has drifted looks like a shift
_SMUDGE_SCORE = 7.0
_MAX_MISFIT_SHARE = 0.2  # of a repaired strip
_ROUNDS = 8
_CANDIDATES = 40  # looked at closely in one round


@dataclass(frozen=True)
class Ordering:
    """Which reading belongs to which patch."""

    slips: tuple[Slip, ...]
    source: Indices  # for each patch, the row that holds its reading
    present: Mask  # False where a shift lost the reading

    @classmethod
    def as_read(cls, count: int) -> "Ordering":
        return cls((), np.arange(count), np.ones(count, bool))

    def undoing(self, slips: Sequence[Slip]) -> "Ordering":
        source, present = self.source.copy(), self.present.copy()
        for slip in slips:
            targets, holders, lost = slip.moves()
            source[targets], present[targets] = source[holders], present[holders]
            present[lost] = False
        return Ordering((*self.slips, *slips), source, present)


def undo_slips(rgb: Array, lab: Array, routes: list[Route], ordering: Ordering) -> tuple[Ordering, Consensus]:
    """Carry `ordering` on with the slips that the neighbours show up. `lab` is as it was read."""
    everyone, settled = Predictor(rgb, np.ones(len(lab), bool)), ~ordering.present
    consensus = find_consensus(everyone, lab[ordering.source], ordering.present)
    for _ in range(_ROUNDS):
        found = _SlipSearch(everyone, lab[ordering.source], consensus, settled).choose(routes)
        if not found:
            break
        ordering = ordering.undoing(found)
        consensus = find_consensus(everyone, lab[ordering.source], ordering.present)
    return ordering, consensus


@dataclass(frozen=True)
class _State:
    values: Array  # the readings, with predictions in place of those that are not believed
    believed: Mask
    expected: Array
    score: Array
    cost: float  # the negative log-likelihood of each value given the others, summed


class _SlipSearch:
    """One round of trying slips on the chart as it stands."""

    def __init__(self, everyone: Predictor, lab: Array, consensus: Consensus, settled: Mask) -> None:
        self.everyone, self.lab, self.consensus, self.settled = everyone, lab, consensus, settled
        self.state = self._state(np.where(consensus.trusted[:, None], lab, consensus.expected), consensus.trusted)

    def choose(self, routes: list[Route]) -> list[Slip]:
        """The clear slips, best first. Their patches are marked as settled, and no later slip may move them."""
        consensus = self.consensus
        rough_error = max(typical_error(delta_e76(self.lab, consensus.rough)), 1)
        rough_spread = np.full(len(self.lab), rough_error / MEDIAN_SCORE)
        spread = np.linalg.det(consensus.whitening) ** (-1 / 3)
        proposed = [
            slip
            for route in routes
            for expected, error in ((consensus.expected, spread), (consensus.rough, rough_spread))
            for slip in propose(route, self.lab, expected, error, self.settled)
        ]
        strained = (scores(consensus.whitening, self.lab - consensus.expected) > _STRAINED) & ~self.settled
        proposed += [slip for route in routes for slip in propose_between(route, strained)]
        gains = {slip: self._gain(slip) for slip in dict.fromkeys(proposed) if slip.is_possible}
        promising = sorted((slip for slip in gains if gains[slip] > -LEAST_GAIN), key=lambda slip: -gains[slip])
        refined = dict(climb(slip, gains[slip], self._gain) for slip in promising[:_CANDIDATES])

        claimed, winners = np.zeros(len(self.lab), bool), []
        for slip in sorted(refined, key=lambda slip: -refined[slip]):
            if refined[slip] > LEAST_GAIN and claimed[slip.patches].mean() < _MOST_OVERLAP and self._explains(slip):
                claimed[slip.patches] = True
                winners.append(slip)
        # Shifts go last: one end of a shift repeats the next strip's reading, so it may seem to reach into that strip.
        chosen = []
        for winner in sorted(winners, key=lambda slip: slip.kind == "shifted"):
            slip, gain = climb(winner, self._gain(winner), self._gain)
            if gain > LEAST_GAIN and self._explains(slip):
                self.state = self._undone(slip)
                self.settled[slip.patches] = True
                chosen.append(slip)
        return chosen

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
        score = scores(self.consensus.whitening, values - expected)
        return _State(values, believed, expected, score, float(np.where(believed, surprise(score), _UNEXPLAINED).sum()))

    def _explains(self, slip: Slip) -> bool:
        """Whether the moved readings fit their new patches about as well as readings do elsewhere."""
        (targets, holders, _), state = slip.moves(), self._undone(slip)
        if delta_e76(self.lab[targets], self.lab[holders]).max() < _LEAST_MOVE:
            return False
        misfits = ~state.believed | is_misfit(self.everyone.rgb, delta_e76(state.values, state.expected), state.score)
        return bool(misfits[targets].mean() <= _MAX_MISFIT_SHARE and np.median(state.score[targets]) < 2 * MEDIAN_SCORE)
