"""Slips of the hand that put a run of readings against the wrong patches, and where a prediction suggests them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Literal

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.inference import lengths, student_t_nll
from lattreg_cli.checks.layout import ScanOrder, other_ends

SlipKind = Literal["reversed", "swapped", "shifted"]

SHORTEST_SLIP = 4  # patches; two or three misfits could match each other by chance
_MOST_OF_A_KIND = 8  # suggestions


@dataclass(frozen=True)
class Slip:
    kind: SlipKind
    order: ScanOrder = field(repr=False)
    start: int
    stop: int
    offset: int = 0  # swapped: how much further on the other run is; shifted: +1 if each holds the next one's reading
    wraps: bool = False  # shifted: the reading pushed off one end is at the other
    extra: int = 0  # swapped: how much longer the other run is, which displaces whatever lies between the two

    @property
    def runs(self) -> list[tuple[int, int]]:
        if self.kind == "swapped":
            return [(self.start, self.stop), (self.start + self.offset, self.stop + self.offset + self.extra)]
        return [(self.start, self.stop)]

    @property
    def is_possible(self) -> bool:
        ends = [0, *(end for run in self.runs for end in run), len(self.order)]
        fits_a_strip = self.kind != "reversed" or self.stop - self.start <= self.order.longest_strip + 1
        return fits_a_strip and ends == sorted(ends) and all(stop - start >= SHORTEST_SLIP for start, stop in self.runs)

    @property
    def moves_pages(self) -> bool:
        return self.kind == "swapped" and self.stop - self.start > self.order.longest_strip

    @property
    def patches(self) -> Indices:
        if self.extra:
            return self.order.patches[self.start : self.runs[1][1]]
        return np.concatenate([self.order.patches[start:stop] for start, stop in self.runs])

    def moves(self) -> tuple[Indices, Indices, Indices]:
        """The patches that get another reading, the patches that now hold those readings, and any left with none."""
        run, none = self.patches, self.patches[:0]
        if self.kind == "reversed":
            return run, run[::-1], none
        if self.kind == "swapped":
            length = self.stop - self.start
            second, between, first = np.split(run, [length + self.extra, len(run) - length])
            return run, np.concatenate([first, between, second]), none
        run = run[:: self.offset]
        return (run, np.roll(run, 1), none) if self.wraps else (run[1:], run[:-1], run[:1])

    def variations(self) -> list["Slip"]:
        """The same slip with its ends elsewhere."""
        slips = [replace(self, start=start, stop=stop) for start, stop in other_ends(self.order, self.start, self.stop)]
        if self.kind == "reversed":
            slips = [slip for slip in slips if slip.start + slip.stop == self.start + self.stop]
        if self.kind == "shifted":
            slips += [replace(slip, wraps=not self.wraps) for slip in (self, *slips)]
        return [slip for slip in slips if slip.is_possible]


def suggest_slips(order: ScanOrder, lab: Array, expected: Array, spread: Array) -> Iterator[Slip]:
    """Slips whose undoing would bring a run of readings nearer to `expected`."""
    lab, expected, spread = lab[order.patches], expected[order.patches], spread[order.patches]
    count, twice = len(order), np.vstack([lab, lab])

    def cost(readings: Array) -> Array:
        return student_t_nll(lengths(readings - expected) / spread).clip(max=thresholds.UNEXPLAINED_COST)

    # No misfit costs more than leaving it out would, and giving it another wrong reading costs a little more still.
    own = cost(lab).clip(max=thresholds.UNEXPLAINED_COST - 1)
    if own.max() < thresholds.MISFIT_COST:
        return

    def saving(offset: int) -> Array:
        """What each patch would save by taking the reading that is `offset` places on."""
        return own - cost(twice[offset % count :][:count])

    def exchange_saving(offset: int) -> Array:
        return saving(offset)[:-offset] + saving(-offset)[offset:]

    for offset, savings in ((1, saving(-1)[1:]), (-1, saving(1)[:-1])):
        yield from (Slip("shifted", order, start, stop + 1, offset) for start, stop in _best_runs(savings))

    exchanges = {offset: exchange_saving(offset) for offset in range(1, min(order.longest_strip + 1, count))}
    yield from _reversals(order, exchanges)

    onward, back = _likely_offsets(lab, expected, np.flatnonzero(own > thresholds.MISFIT_COST))
    exchanges |= {offset: exchange_saving(offset) for offset in (*onward, *back)}
    for offset, savings in exchanges.items():
        yield from (
            Slip("swapped", order, start, min(stop, start + offset), offset) for start, stop in _best_runs(savings)
        )

    # Pages of unequal length: the first one's readings lie `later` places on, and the second one's `earlier` back.
    for later, earlier in product(onward, back):
        for start, stop in _best_runs(saving(later)[:-later], most=1):
            yield Slip("swapped", order, start, min(stop, start + later), earlier, extra=later - earlier)


def _likely_offsets(lab: Array, expected: Array, misfits: Indices) -> tuple[list[int], list[int]]:
    """How far on, and how far back, the right readings lie. Each misfit votes for the three that would suit it."""
    if len(misfits) < 2 * SHORTEST_SLIP:
        return [], []
    offsets = (misfits[scipy.spatial.KDTree(lab[misfits]).query(expected[misfits], 3)[1]] - misfits[:, None]).ravel()

    def winners(offsets: Indices) -> list[int]:
        votes = np.bincount(offsets[offsets >= SHORTEST_SLIP])
        best = np.argsort(-votes, kind="stable")[:_MOST_OF_A_KIND]
        return best[votes[best] >= SHORTEST_SLIP].tolist()

    return winners(offsets), winners(-offsets)


def _reversals(order: ScanOrder, exchanges: dict[int, Array]) -> Iterator[Slip]:
    """Reversing a run is exchanging its two ends, then reversing what lies between them."""
    count = len(order)
    savings = {0: np.zeros(count + 1), 1: np.zeros(count)}  # by length, then by start
    best, best_length = np.zeros(count), np.zeros(count, dtype=int)
    for length in range(2, len(exchanges) + 2):
        savings[length] = here = exchanges[length - 1] + savings.pop(length - 2)[1:-1]
        better = np.flatnonzero(here > best[: len(here)])
        best[better], best_length[better] = here[better], length
    centres = 2 * np.arange(count) + best_length
    for _ in range(_MOST_OF_A_KIND):
        start = int(best.argmax())
        if best[start] < thresholds.WORTH_A_LOOK:
            return
        yield Slip("reversed", order, start, start + int(best_length[start]))
        best[centres == centres[start]] = 0


def _best_runs(savings: Array, most: int = _MOST_OF_A_KIND) -> Iterator[tuple[int, int]]:
    """The separate runs with the largest sums, best first (Kadane's algorithm, by running minima)."""
    savings = savings.copy()
    for _ in range(most):
        totals = np.concatenate([[0], savings.cumsum()])
        rises = totals - np.minimum.accumulate(totals)
        stop = int(rises.argmax())
        if rises[stop] < thresholds.WORTH_A_LOOK:
            return
        start = int(totals[:stop].argmin())
        yield start, stop
        savings[start:stop] = -rises[stop]  # so that no later run can cross this one
