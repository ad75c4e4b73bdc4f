"""The orders in which a chart may have been printed and read, and the regions that may differ from the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from lattreg_cli.arrays import Array, Indices, Mask
from lattreg_cli.measurements.patches import Patches

SHORTEST_REGION = 6  # patches; fewer are judged one by one
LONGEST_STRIP = 64  # patches, where the file does not say
_MOST_PAGES = 6  # where the file has strips but no pages


@dataclass(frozen=True, eq=False)
class ScanOrder:
    patches: Indices
    breaks: frozenset[int] = frozenset()  # where in `patches` each strip starts, and the end of the last
    is_across: bool = False  # it crosses the strips, instead of following them

    def __len__(self) -> int:
        return len(self.patches)

    @property
    def longest_strip(self) -> int:
        return int(np.diff(sorted(self.breaks)).max(initial=LONGEST_STRIP).clip(max=4 * LONGEST_STRIP))

    def nearest_break(self, place: int) -> int:
        return min(self.breaks, key=lambda at: abs(at - place), default=place)


def scan_orders(patches: Patches) -> list[ScanOrder]:
    """Along the strips and across them if the file has locations, then by row, and by ID."""
    orders = []
    located = np.flatnonzero([location is not None for location in patches.locations])
    if len(located):
        page, strip, position = np.array([location for location in patches.locations if location]).T
        for line, along in ((strip, position), (position, strip)):
            order = np.lexsort((along, line, page))
            breaks = _boundaries(list(zip(page[order], line[order], strict=True)))
            orders.append(ScanOrder(located[order], frozenset(breaks), is_across=line is position))
    orders.append(ScanOrder(np.arange(len(patches))))
    if not len(located) and all(name.isdecimal() and len(name) < 10 for name in patches.ids):
        orders.append(ScanOrder(np.lexsort(([int(name) for name in patches.ids], _file_numbers(patches)))))
    first_of_each = {order.patches.tobytes(): order for order in reversed(orders)}
    return [order for order in orders if order in first_of_each.values()]


@dataclass(frozen=True)
class Region:
    """A run of patches in one scan order, over which a fault is even, or grows."""

    order: ScanOrder = field(repr=False)
    start: int
    stop: int
    slope: int = 0  # 0 if the fault is even, 1 if it grows from the start, -1 if it dies away towards the stop
    restarts: tuple[int, ...] = ()  # where a slope begins again, on a new page
    is_file: bool = False

    def __len__(self) -> int:
        return self.stop - self.start

    @property
    def patches(self) -> Indices:
        return self.order.patches[self.start : self.stop]

    @property
    def natural_ends(self) -> int:
        """How many of its two ends are those of a strip, a file or the chart."""
        ends = self.order.breaks | {0, len(self.order)}
        return 2 if self.is_file else (self.start in ends) + (self.stop in ends)

    @property
    def levels(self) -> Array:
        """How strong the fault is at each of `patches`, from 0 to 1."""
        if not self.slope:
            return np.ones(len(self))
        lengths = np.diff([self.start, *self.restarts, self.stop])
        return np.concatenate([np.linspace(0, 1, length)[:: self.slope] for length in lengths])

    def shapes(self, count: int) -> Array:
        """(count, k) levels over the whole chart. A slope has an arch as well, so that it may bend."""
        levels = np.zeros((count, 1))
        levels[self.patches, 0] = self.levels
        return np.hstack([levels, levels * (1 - levels)]) if self.slope else levels

    def runs(self, inside: bool) -> list[Indices]:
        """The patches of the region, or those on either side of it."""
        before, own, after = np.split(self.order.patches, [self.start, self.stop])
        return [own] if inside else [run for run in (before, after) if len(run)]

    def in_whole_strips(self) -> "Region":
        return replace(self, start=self.order.nearest_break(self.start), stop=self.order.nearest_break(self.stop))

    def variations(self) -> Iterator["Region"]:
        """The same run with its ends elsewhere."""
        for start, stop in other_ends(self.order, self.start, self.stop):
            if SHORTEST_REGION <= stop - start <= len(self.order) - SHORTEST_REGION:
                yield replace(self, start=start, stop=stop)


def other_ends(order: ScanOrder, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Where else a run might start and stop: a little further in or out, or at the nearest ends of strips."""
    for step in (sign * 2**power for power in range((stop - start).bit_length()) for sign in (1, -1)):
        earlier, later = max(start + step, 0), min(stop + step, len(order))
        yield from ((earlier, stop), (start, later), (earlier, later), (earlier, min(stop - step, len(order))))
    yield order.nearest_break(start), order.nearest_break(stop)


def regions(patches: Patches, orders: Sequence[ScanOrder]) -> list[Region]:
    """Every file, page and strip, runs of many lengths, and slopes along and across the chart."""
    rows = ScanOrder(np.arange(len(patches)))
    found = [Region(rows, *ends, is_file=True) for ends in pairwise(_boundaries(_file_numbers(patches)))]
    page_of = [location and location.page for location in patches.locations]
    for order in orders:
        pages = _boundaries([page_of[row] for row in order.patches])
        found += [Region(order, *ends) for ends in (*pairwise(pages), *pairwise(sorted(order.breaks)))]
        found += [*_runs(order), *_slopes(order, pages)]
    longest = len(patches) - SHORTEST_REGION
    return [region for region in found if len(region) >= SHORTEST_REGION and (region.slope or len(region) <= longest)]


def clusters(marked: Mask, gap: int) -> list[Indices]:
    """The marked places, in groups that are more than `gap` apart."""
    places = np.flatnonzero(marked)
    return np.split(places, np.flatnonzero(np.diff(places) > gap) + 1)


def _runs(order: ScanOrder) -> Iterator[Region]:
    """Each length is half as much again as the last, and three runs of it lie over each patch."""
    length = 2 * SHORTEST_REGION
    while length < len(order):
        for start in np.linspace(0, len(order) - length, 3 * len(order) // length, dtype=int).tolist():
            yield Region(order, start, start + length)
        length += length // 2


def _slopes(order: ScanOrder, pages: list[int]) -> Iterator[Region]:
    count, has_pages = len(order), len(pages) > 2
    if not (order.is_across and has_pages):
        yield Region(order, 0, count, 1)
        for level in (count // 2, 3 * count // 4):
            yield from (Region(order, level, count, 1), Region(order, 0, count - level, -1))
    if has_pages:
        yield Region(order, 0, count, 1, tuple(pages[1:-1]))
        yield from (Region(order, start, stop, 1) for start, stop in pairwise(pages))
    elif not order.is_across:
        page_lengths = [at for at in sorted(order.breaks) if count / _MOST_PAGES <= at < count]
        for length in page_lengths[:LONGEST_STRIP]:
            yield Region(order, 0, count, 1, tuple(range(length, count, length)))


def _file_numbers(patches: Patches) -> list[int]:
    number_of = {file: number for number, file in enumerate(patches.files)}
    return [number_of.get(patches.origin(row).file, 0) for row in range(len(patches))]


def _boundaries(labels: Sequence[object]) -> list[int]:
    """Where each run of equal labels starts, and where the last one ends."""
    return [0, *(at for at in range(1, len(labels)) if labels[at] != labels[at - 1]), len(labels)]
