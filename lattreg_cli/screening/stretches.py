"""The parts of a chart that may have printed, or been read, unlike the rest: runs of patches, and slopes along them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.screening.slips import Route

SHORTEST_STRETCH = 6  # patches; fewer are left to the search for single misreads
_GROWTH, _OVERLAPS = 1.6, 3  # runs are tried in lengths that grow by this factor, with so many over each patch
_ONSETS = (0.5, 0.75)  # shares of the chart that a slope may leave level; it can bend to match a smaller one
_MOST_PAGES, _MOST_PAGE_LENGTHS = 6, 60  # where pages are not marked, how many there may be, and lengths to try
_LEAST_PAGE = 100  # patches


@dataclass(frozen=True)
class Stretch:
    route: Route = field(repr=False)
    start: int
    stop: int
    slope: int = 0  # 0 if the effect is even, 1 if it grows from the start, -1 if it dies away towards the stop
    restarts: tuple[int, ...] = ()  # where a slope begins again, on a new page
    is_marked: bool = False  # it spans whole strips, pages or files, and so is likelier than another
    is_file: bool = False

    @property
    def patches(self) -> Indices:
        return self.route.patches[self.start : self.stop]

    @property
    def levels(self) -> Array:
        """How strong the effect is at each of `patches`, from 0 to 1."""
        if not self.slope:
            return np.ones(self.stop - self.start)
        lengths = np.diff([self.start, *self.restarts, self.stop])
        return np.concatenate([np.linspace(0, 1, length)[:: self.slope] for length in lengths])

    def runs(self, inside: bool) -> list[Indices]:
        """The patches of the stretch, or those on either side of it."""
        before, own, after = np.split(self.route.patches, [self.start, self.stop])
        return [own] if inside else [run for run in (before, after) if len(run)]

    def shapes(self, count: int) -> Array:
        """(count, k) levels over the whole chart. A slope has an arch as well, so that it may bend."""
        levels = np.zeros((count, 1))
        levels[self.patches, 0] = self.levels
        return np.hstack([levels, levels * (1 - levels)]) if self.slope else levels

    def variations(self) -> Iterator["Stretch"]:
        """The same run with one of its ends elsewhere."""
        steps = [sign * 2**power for power in range((self.stop - self.start).bit_length()) for sign in (1, -1)]
        ends = [(self.start + step, self.stop) for step in steps] + [(self.start, self.stop + step) for step in steps]
        for start, stop in ends:
            start, stop = max(start, 0), min(stop, len(self.route.patches))
            if SHORTEST_STRETCH <= stop - start <= len(self.route.patches) - SHORTEST_STRETCH:
                yield self._between(start, stop)

    def snapped(self) -> "Stretch":
        """The run, with its ends moved to the nearest ends of strips if that leaves anything of it."""
        breaks = self.route.breaks or {self.start, self.stop}
        start, stop = (min(breaks, key=lambda at: abs(at - end)) for end in (self.start, self.stop))
        return self._between(start, stop) if SHORTEST_STRETCH <= stop - start < len(self.route.patches) else self

    def _between(self, start: int, stop: int) -> "Stretch":
        return replace(self, start=start, stop=stop, is_marked={start, stop} <= self.route.breaks)


def stretches(patches: Patches, routes: list[Route]) -> list[Stretch]:
    rows = Route(np.arange(len(patches)))
    files = _changes([patches.origin(row).file for row in rows.patches])
    found = [Stretch(rows, start, stop, is_marked=True, is_file=True) for start, stop in pairwise(files)]
    locations = patches.locations
    for route in routes:
        pages = _changes([location and location.page for location in (locations[row] for row in route.patches)])
        for ends in (pages, sorted(route.breaks)):
            found += [Stretch(route, start, stop, is_marked=True) for start, stop in pairwise(ends)]
        found += [*_runs(route), *_slopes(route, pages)]
    longest = len(patches) - SHORTEST_STRETCH
    return [
        each
        for each in found
        if SHORTEST_STRETCH <= each.stop - each.start and (each.slope or each.stop - each.start <= longest)
    ]


def _changes(labels: list) -> list[int]:
    """Where each run of equal labels starts, and where the last one ends."""
    return [0, *(at for at in range(1, len(labels)) if labels[at] != labels[at - 1]), len(labels)]


def _runs(route: Route) -> Iterator[Stretch]:
    count, length = len(route.patches), 2 * SHORTEST_STRETCH
    while length < count:
        for start in np.linspace(0, count - length, _OVERLAPS * count // length).astype(int).tolist():
            yield Stretch(route, start, start + length)
        length = round(length * _GROWTH)


def _slopes(route: Route, pages: list[int]) -> Iterator[Stretch]:
    count = len(route.patches)
    if not route.is_across or len(pages) == 2:
        yield Stretch(route, 0, count, 1, is_marked=True)
        for level in (int(onset * count) for onset in _ONSETS):
            yield from (Stretch(route, level, count, 1), Stretch(route, 0, count - level, -1))
    if len(pages) > 2:
        yield Stretch(route, 0, count, 1, tuple(pages[1:-1]), is_marked=True)
        yield from (Stretch(route, start, stop, 1) for start, stop in pairwise(pages))
    elif not route.is_across:
        lengths = [at for at in sorted(route.breaks) if max(count / _MOST_PAGES, _LEAST_PAGE) <= at < count]
        for length in lengths[:_MOST_PAGE_LENGTHS]:
            yield Stretch(route, 0, count, 1, tuple(range(length, count, length)))
