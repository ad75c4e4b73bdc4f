"""The search for slips, from a strip that was read backwards to pages that were exchanged.

A strip of an ordered chart holds neighbouring colours, so its wrong readings bear one another out. A slip is
therefore judged by how well the whole chart agrees with itself once the slip is undone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.inference import MEDIAN_SCORE, climb, lengths, student_t_nll
from lattreg_cli.checks.layout import ScanOrder, clusters
from lattreg_cli.checks.neighbours import Neighbours
from lattreg_cli.checks.outliers import Consensus, patch_limits
from lattreg_cli.checks.slips import Slip, suggest_slips
from lattreg_cli.regression.robust import typical_error

_MOST_CANDIDATES = 30  # that are looked at closely
_WIDEST_GRID = 17  # steps a channel


@dataclass(frozen=True)
class _Arrangement:
    departures: Array  # from the reference, with predictions in place of the readings that are not believed
    believed: Mask
    errors: Array
    cost: float  # the negative log-likelihood of each reading given the others, summed


class SlipSearch:
    """One round of trying slips on the chart as it stands. No slip may move a patch that is `settled`."""

    def __init__(self, everyone: Neighbours, lab: Array, consensus: Consensus, settled: Mask) -> None:
        self.everyone, self.lab, self.consensus, self.settled = everyone, lab, consensus, settled.copy()
        self.reference = lab - consensus.departures
        # If much of the chart is displaced, its errors are far wider than a sound chart's could be.
        self.spread = consensus.spread.clip(max=thresholds.PRINTER_SPREAD)
        self.limits = patch_limits(everyone.rgb, self.spread)
        filled = consensus.departures - consensus.errors * ~consensus.trusted[:, None]
        self.current = self._arranged(filled, consensus.trusted)

    def find(self, orders: Sequence[ScanOrder]) -> list[Slip]:
        """The clear slips, in the order in which they are to be undone."""
        suggested = dict.fromkeys(slip for order in orders for slip in self._suggestions(order) if slip.is_possible)
        gains = {slip: self.gain(slip) for slip in suggested}
        claimed, winners = np.zeros(len(self.lab), bool), []
        for slip in sorted(gains, key=lambda slip: -gains[slip])[:_MOST_CANDIDATES]:
            is_new = claimed[slip.patches].mean() < thresholds.MOST_MISFITS
            if gains[slip] > 0 and is_new and self._is_clear(slip := self._refined(slip)):
                claimed[slip.patches] = True
                winners.append(slip)
        # Shifts go last: one end of a shift repeats the next strip's reading, so it may seem to reach into that strip.
        chosen = []
        for winner in sorted(winners, key=lambda slip: slip.kind == "shifted"):
            if self._is_clear(slip := self._refined(winner)):
                self.current = self._undoing(slip)
                self.settled[slip.patches] = True
                chosen.append(slip)
        return chosen

    def _suggestions(self, order: ScanOrder) -> Iterator[Slip]:
        """From three predictions, of which the less exact are the less swayed by the slips themselves."""
        lab, everywhere = self.lab, np.ones(len(self.lab))
        smooth = self.consensus.smooth(self.everyone.rgb)
        smooth_spread = max(typical_error(lengths(lab - smooth)), 1) / MEDIAN_SCORE
        yield from suggest_slips(order, lab, lab - self.consensus.errors, self.spread)
        yield from suggest_slips(order, lab, smooth, smooth_spread * everywhere)
        yield from suggest_slips(order, lab, self.reference, thresholds.PRINTER_SPREAD * everywhere)

        # Along a regular grid, a shift shows only where a channel starts again.
        misfits = student_t_nll(lengths(self.consensus.errors) / self.spread) > thresholds.MISFIT_COST
        spans = [(int(run[0]), int(run[-1]) + 1) for run in clusters(misfits[order.patches], _WIDEST_GRID) if len(run)]
        for start, stop in (*spans, (0, len(order))):
            yield from (Slip("shifted", order, start, stop, offset) for offset in (1, -1))

    def _refined(self, slip: Slip) -> Slip:
        return climb(slip, Slip.variations, self.gain)

    def gain(self, slip: Slip) -> float:
        """The log odds for the slip."""
        moved = slip.patches
        if self.settled[moved].any():
            return -np.inf
        undone = self._undoing(slip)
        # So that a repair stops where it no longer helps, each move has a small price, and a vain move a large one.
        price = thresholds.MOVE_COST * len(moved) + thresholds.MISFIT_COST * np.sum(~undone.believed[moved]) / 2
        natural_ends = sum(end in slip.order.breaks for end in slip.runs[0])
        return self.current.cost - undone.cost - price + thresholds.NATURAL_END_ODDS * (natural_ends - slip.wraps)

    def _is_clear(self, slip: Slip) -> bool:
        """Whether the evidence is strong, and the moved readings then fit about as well as readings do elsewhere."""
        if self.gain(slip) < thresholds.SLIP_EVIDENCE:
            return False
        (targets, holders, _), undone = slip.moves(), self._undoing(slip)
        # Along a fine ramp, a printer that has drifted looks like a shift.
        moves_far = lengths(self.lab[targets] - self.lab[holders]).max() > thresholds.GROSS_CHANGE
        misfits = ~undone.believed | (self._excess(undone) > 1)
        scores = lengths(undone.errors) / self.spread
        fits = misfits[targets].mean() <= thresholds.MOST_MISFITS and np.median(scores[targets]) < 2 * MEDIAN_SCORE
        return bool(moves_far and fits)

    def _undoing(self, slip: Slip) -> _Arrangement:
        targets, holders, lost = slip.moves()
        departures, believed = self.current.departures.copy(), self.current.believed.copy()
        departures[targets], believed[targets] = self.lab[holders] - self.reference[targets], True
        undone = self._arranged(departures, believed)
        # A smudge within the strip is an outlier of its own, and no reason to doubt the slip.
        excess = self._excess(undone)[targets]
        smudged = targets[excess > max(1, excess.max() / 2)][: int(thresholds.MOST_MISFITS * len(targets))]
        absent = np.concatenate([lost, smudged])
        if not len(absent):
            return undone
        departures[absent] -= undone.errors[absent]
        believed[absent] = False
        return self._arranged(departures, believed)

    def _arranged(self, departures: Array, believed: Mask) -> _Arrangement:
        errors = self.everyone.errors(departures)
        costs = np.where(believed, student_t_nll(lengths(errors) / self.spread), thresholds.UNEXPLAINED_COST)
        return _Arrangement(departures, believed, errors, float(costs.sum()))

    def _excess(self, arrangement: _Arrangement) -> Array:
        return lengths(arrangement.errors) / self.limits
