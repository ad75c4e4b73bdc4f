"""Slips of the hand that put a run of readings against the wrong patches, and where they might be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.spatial import KDTree

from lattreg_cli.arrays import Array, Indices, Mask
from lattreg_cli.measurements.patches import Patches

SHORTEST = 4  # patches; two or three misfits could match each other by chance
LONGEST_STRIP = 64  # where the file does not say
LEAST_GAIN = 25.0  # the rise in log-likelihood for which a slip is undone
_LEAST_PROMISE = 10.0  # the saving that makes a slip worth a closer look
_EACH_KIND = 8  # candidates of one kind in one round
_VOTED_OFFSETS = 12  # distances tried between strips that lie far apart
_STEPS = (1, 2, 3, 4, 6, 8, 11, 15, 21)  # by which the end of a slip is moved, in search of a better one
_MISFIT_SCORE, _STRAY_SCORE = 4.0, 6.0  # standard scores at which a reading fits badly, and does not fit at all
_FORBIDDEN = -1000.0  # a saving that no run can make up for
_WIDEST_GRID = 17  # steps a channel

Kind = Literal["reversed", "swapped", "shifted"]


@dataclass(frozen=True, eq=False)
class Route:
    """An order in which the patches may have been read."""

    patches: Indices
    breaks: frozenset[int] = frozenset()  # where in `patches` each strip starts, and the end of the last
    longest: int = LONGEST_STRIP
    is_across: bool = False  # it crosses the strips, instead of following them


@dataclass(frozen=True)
class Slip:
    kind: Kind
    route: Route = field(repr=False)
    start: int
    stop: int
    offset: int = 0  # swapped: how much further on the other strip is; shifted: +1 if each holds the next one's reading
    wraps: bool = False  # shifted: the reading pushed off one end is at the other
    extra: int = 0  # swapped: how much longer the other run is, which displaces whatever lies between the two

    @property
    def is_possible(self) -> bool:
        length, reach = self.stop - self.start, self.offset + self.extra if self.kind == "swapped" else 0
        inside = self.start >= 0 and self.stop + reach <= len(self.route.patches)
        return inside and length >= SHORTEST and (self.kind != "swapped" or length <= self.offset)

    @property
    def runs(self) -> list[tuple[int, int]]:
        other = [(self.start + self.offset, self.stop + self.offset + self.extra)] if self.kind == "swapped" else []
        return [(self.start, self.stop), *other]

    @property
    def fills_strips(self) -> bool:
        return all(end in self.route.breaks for run in self.runs for end in run)

    @property
    def patches(self) -> Indices:
        if self.extra:
            return self.route.patches[self.start : self.stop + self.offset + self.extra]
        return np.concatenate([self.route.patches[start:stop] for start, stop in self.runs])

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

    def variations(self) -> Iterator["Slip"]:
        """The same slip with its ends elsewhere, or at the ends of its strip."""
        ends = []
        for step in (*_STEPS, *(-step for step in _STEPS)):
            if self.kind == "reversed":
                ends.append((self.start + step, self.stop - step))
            else:
                ends += [
                    (self.start + step, self.stop),
                    (self.start, self.stop + step),
                    (self.start + step, self.stop + step),
                ]
        middle = (self.start + self.stop) // 2
        before, after = (
            [at for at in self.route.breaks if at <= middle],
            [at for at in self.route.breaks if at > middle],
        )
        if before and after:
            ends.append((max(before), min(after)))
        slips = [replace(self, start=start, stop=stop) for start, stop in ends]
        if self.kind == "shifted":
            slips += [replace(slip, wraps=not self.wraps) for slip in (self, *slips)]
        return (slip for slip in slips if slip.is_possible)


def climb(slip: Slip, gain: float, gain_of: Callable[[Slip], float]) -> tuple[Slip, float]:
    """Move the slip's ends for as long as that raises its gain."""
    while True:
        gains = {other: gain_of(other) for other in slip.variations()}
        best = max(gains, key=lambda other: gains[other], default=slip)
        if gains.get(best, gain) <= gain:
            return slip, gain
        slip, gain = best, gains[best]


def routes(patches: Patches) -> list[Route]:
    """The orders to try: along the strips and across them if the file has locations, then by row and by ID."""
    rows = np.arange(len(patches))
    file_of = {file: number for number, file in enumerate(patches.files)}
    files = np.array([file_of.get(patches.origin(row).file, 0) for row in range(len(patches))])
    found = []
    located = np.array([row for row, location in enumerate(patches.locations) if location], dtype=np.intp)
    if len(located):
        page, strip, position = np.array([location for location in patches.locations if location]).T
        for line, along in ((strip, position), (position, strip)):
            order = np.lexsort((along, line, page))
            starts = np.flatnonzero((np.diff(line[order]) != 0) | (np.diff(page[order]) != 0)) + 1
            breaks = [0, *starts.tolist(), len(order)]
            longest = int(np.clip(np.diff(breaks).max(), LONGEST_STRIP, 4 * LONGEST_STRIP))
            found.append(Route(located[order], frozenset(breaks), longest, line is position))
    found.append(Route(rows))
    if not len(located) and all(name.isdecimal() and len(name) < 10 for name in patches.ids):
        found.append(Route(np.lexsort((np.array([int(name) for name in patches.ids]), files))))
    return [
        route
        for count, route in enumerate(found)
        if not any(np.array_equal(route.patches, earlier.patches) for earlier in found[:count])
    ]


def surprise(score: Array) -> Array:
    """The negative log-likelihood of a standard score, under Student's t in three dimensions with 4 degrees."""
    return 3.5 * np.log1p(score**2 / 4)


def propose(route: Route, lab: Array, expected: Array, spread: Array, settled: Mask) -> Iterator[Slip]:
    """Slips whose undoing would bring a run of readings nearer to `expected`, which errs by `spread` a channel."""
    lab, expected, spread = lab[route.patches], expected[route.patches], spread[route.patches]
    count = len(lab)

    def cost(patch: slice | Indices, reading: slice | Indices) -> Array:
        difference = expected[patch] - lab[reading]
        return surprise(np.sqrt(np.einsum("nc,nc->n", difference, difference)) / spread[patch])

    # No misfit costs more than leaving it out would, so nothing is saved by giving it another wrong reading.
    own = cost(slice(None), slice(None)).clip(max=surprise(np.array(_STRAY_SCORE)))
    own[settled[route.patches]] = _FORBIDDEN

    def saving(offset: int) -> tuple[Array, Array]:
        """For each i: if patch i took the reading at i + offset, and if patch i + offset took the one at i."""
        near, far = slice(None, count - offset), slice(offset, None)
        return own[near] - cost(near, far), own[far] - cost(far, near)

    from_next, from_previous = saving(1)
    for offset, savings in ((1, from_previous), (-1, from_next)):
        for start, stop in _best_runs(savings):
            yield Slip("shifted", route, start, stop + 1, offset)

    exchange = {offset: np.add(*saving(offset)) for offset in range(1, min(route.longest + 1, count))}
    yield from _reversals(route, exchange)

    # Strips far apart: each misfit votes for the distance to the readings that would suit it.
    misfits = np.flatnonzero(own > surprise(np.array(_MISFIT_SCORE)))
    if len(misfits) >= SHORTEST:
        suited = misfits[KDTree(lab[misfits]).query(expected[misfits], 3)[1]]
        votes = np.bincount(np.abs(suited - misfits[:, None]).ravel())
        votes[: route.longest + 1] = 0
        for offset in np.argsort(-votes, kind="stable")[:_VOTED_OFFSETS]:
            if votes[offset] >= SHORTEST:
                exchange[int(offset)] = np.add(*saving(int(offset)))
    for offset, savings in exchange.items():
        for start, stop in _best_runs(savings) if offset >= SHORTEST else ():
            yield Slip("swapped", route, start, min(stop, start + offset), offset)


def propose_between(route: Route, strained: Mask) -> Iterator[Slip]:
    """Shifts that span a cluster of misfits. Along a regular grid, a shift shows only where a channel starts again."""
    spans = [cluster for cluster in clusters(strained[route.patches], _WIDEST_GRID) if len(cluster) > 1]
    for cluster in sorted(spans, key=len, reverse=True)[:_EACH_KIND]:
        for offset in (1, -1):
            yield Slip("shifted", route, int(cluster[0]), int(cluster[-1]) + 1, offset)


def clusters(marked: Mask, gap: int) -> list[Indices]:
    """The marked places, in groups that are more than `gap` apart."""
    places = np.flatnonzero(marked)
    return np.split(places, np.flatnonzero(np.diff(places) > gap) + 1)


def _reversals(route: Route, exchange: dict[int, Array]) -> Iterator[Slip]:
    """Reversing a run is exchanging its two ends, then reversing what lies between them."""
    count = len(route.patches)
    savings = {0: np.zeros(count + 1), 1: np.zeros(count)}  # by length, then by start
    best, best_length = np.zeros(count), np.zeros(count, dtype=int)
    for length in range(2, max(exchange) + 2):
        savings[length] = here = exchange[length - 1] + savings.pop(length - 2)[1:-1]
        better = np.flatnonzero(here > best[: len(here)])
        best[better], best_length[better] = here[better], length
    for _ in range(_EACH_KIND):
        start = int(best.argmax())
        if best[start] < _LEAST_PROMISE:
            return
        stop = start + int(best_length[start])
        yield Slip("reversed", route, start, stop)
        centres = 2 * np.arange(count) + best_length
        best[centres == start + stop] = 0


def _best_runs(savings: Array) -> Iterator[tuple[int, int]]:
    """The stretches with the largest sums, best first (Kadane's algorithm, by running minima)."""
    savings = savings.copy()
    for _ in range(_EACH_KIND):
        totals = np.concatenate([[0], savings.cumsum()])
        rises = totals - np.minimum.accumulate(totals)
        stop = int(rises.argmax())
        if rises[stop] < _LEAST_PROMISE:
            return
        start = int(totals[:stop].argmin())
        yield start, stop
        savings[start:stop] = _FORBIDDEN
