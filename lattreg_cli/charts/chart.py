"""A chart: 8-bit patches in the order that they are printed and read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import built_in

Codes = NDArray[np.int64]  # (n, 3) RGB on 0-255

LEAST_CONTRAST = 25.0  # ΔE76 between neighbours
_COMMON_STRIP_LENGTHS = (20, 29)  # on A4, Letter and Legal; on A3
_TRIES = 200


@dataclass(frozen=True)
class Chart:
    codes: Codes
    title: str
    targets: Array | None = None  # of a verification chart: the absolute Lab that each patch should print as

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def is_gray(self) -> bool:
        return not np.ptp(self.codes, axis=1).any()


def likely_lab(codes: Codes) -> Array:
    """How an unknown printer may print the patches: like sRGB, but with a black of 1%."""
    return to_lab(0.1 + 0.9 * codes / 255, built_in("sRGB"))


def shuffled(codes: Codes, strip_lengths: tuple[int, ...] = _COMMON_STRIP_LENGTHS) -> NDArray[np.intp]:
    """A random order in which each patch is unlike those beside it and, on the commonest pages, above and below it.

    Then a reading that is out of place is far from the right one, and shows. The order is the same on every page
    size, so that a chart's list serves for any print of it.
    """
    random, lab = np.random.default_rng(len(codes)), likely_lab(codes)
    order = random.permutation(len(codes))
    pinned = _part_whites(order, codes)
    steps = np.outer([1, -1], [1, *strip_lengths]).ravel()

    def stands_out(place: int) -> bool:
        around = place + steps
        neighbours = order[around[(around >= 0) & (around < len(order))]]
        return bool((delta_e76(lab[neighbours], lab[order[place]]) >= LEAST_CONTRAST).all())

    for place in (place for place in range(len(order)) if place not in pinned and not stands_out(place)):
        for other in random.integers(len(order), size=_TRIES):
            if other in pinned:
                continue
            order[[place, other]] = order[[other, place]]
            if stands_out(place) and stands_out(other):
                break
            order[[place, other]] = order[[other, place]]
    return order


def _part_whites(order: NDArray[np.intp], codes: Codes) -> tuple[int, ...]:
    """Move two whites to near the two ends of the chart, so that one stain cannot reach both. Returns their places."""
    whites = np.flatnonzero((codes == 255).all(axis=1))[:2]
    if len(whites) < 2:
        return ()
    places = (len(order) // 10, len(order) - 1 - len(order) // 10)
    for white, place in zip(whites, places, strict=True):
        order[order == white], order[place] = order[place], white
    return places
