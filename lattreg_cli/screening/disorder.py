"""Slips that displace so much of a chart that the rest cannot show them up: pages, or the strips of a small chart.

They are found by comparing the readings with what a typical printer would give.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import ndimage

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.regression.robust import typical_error
from lattreg_cli.screening.neighbours import MEDIAN_SCORE
from lattreg_cli.screening.rough import FEW_PATCHES, rough_fit
from lattreg_cli.screening.slips import LEAST_GAIN, LONGEST_STRIP, Route, Slip, climb, propose, surprise
from lattreg_cli.screening.typical import TYPICAL_SPREAD, typical_lab

_ROUNDS = 8
_PEAKS, _OFFSETS = 40, 6  # how many distances are glanced at in each direction, and how many are tried
_SHORTEST_PAGE = 8  # patches
_STRAY_SCORE = 5.0  # past this, one wrong reading is as bad as another
_LEAST_IMPROVEMENT = 0.6  # a repair must cut the moved readings' distance from the rough fit to this share
_STRAY_ERROR, _MOST_STRAYS = 30.0, 0.15  # and leave no more than this share of them over so many ΔE76 from it


def undo_disorder(rgb: Array, lab: Array, routes: list[Route]) -> list[Slip]:
    """The slips, in the order in which they are to be undone."""
    lab, typical, slips = lab.copy(), typical_lab(rgb), []
    spread = np.full(len(lab), TYPICAL_SPREAD)
    settled = np.zeros(len(lab), bool)

    def gain(slip: Slip) -> float:
        targets, holders, lost = slip.moves()
        before = _cost(typical[slip.patches], lab[slip.patches]).sum()
        after = _cost(typical[targets], lab[holders]).sum() + len(lost) * surprise(np.array(_STRAY_SCORE))
        return -np.inf if settled[slip.patches].any() else float(before - after)

    for _ in range(_ROUNDS):
        found = [slip for route in routes for slip in _exchanges(route, lab, typical)]
        if len(lab) < FEW_PATCHES:
            strips = [slip for route in routes for slip in propose(route, lab, typical, spread, settled)]
            found += [climb(slip, gain(slip), gain)[0] for slip in strips if slip.is_possible]
        best = max(found, key=gain, default=None)
        if best is None or gain(best) < LEAST_GAIN:
            break
        if len(lab) >= FEW_PATCHES:
            best = _sharpened(best, rgb, lab)
        repaired = _undone(best, lab)
        before, after = (delta_e76(each, rough_fit(rgb, each))[best.moves()[0]] for each in (lab, repaired))
        if after.mean() > _LEAST_IMPROVEMENT * before.mean() or np.mean(after > _STRAY_ERROR) > _MOST_STRAYS:
            break
        lab = repaired
        settled[best.moves()[2]] = True
        slips.append(best)
    return slips


def _cost(expected: Array, lab: Array, spread: float = TYPICAL_SPREAD) -> Array:
    return surprise((delta_e76(expected, lab) / spread).clip(max=_STRAY_SCORE))


def _undone(slip: Slip, lab: Array) -> Array:
    targets, holders, _ = slip.moves()
    repaired = lab.copy()
    repaired[targets] = lab[holders]
    return repaired


def _sharpened(slip: Slip, rgb: Array, lab: Array) -> Slip:
    """The exchange, found again by this printer's own colours. On a grid, the typical ones may miss by a patch."""
    repaired = _undone(slip, lab)
    rough = rough_fit(rgb, repaired)
    spread = max(typical_error(delta_e76(repaired, rough)), 1.0) / MEDIAN_SCORE
    return next(_exchanges(slip.route, lab, rough, 2 * spread), slip)


def _exchanges(route: Route, lab: Array, expected: Array, spread: float = TYPICAL_SPREAD) -> Iterator[Slip]:
    """The best exchange of two long runs, which may differ in length as a last page does, if any is worth making.

    Patches A, M, B were read as B, M, A. So the readings of A lie `later` rows on, those of B `earlier` rows back,
    and those of M the difference.
    """
    lab, expected = lab[route.patches], expected[route.patches]
    count, own = len(lab), _cost(expected, lab, spread)
    rows = np.arange(count)
    totals: dict[int, Array] = {}

    def saved(offset: int) -> Array:
        """For each i, what the first i patches would save by taking the readings `offset` rows on."""
        if offset not in totals:
            moved = _cost(expected, lab[(rows + offset).clip(0, count - 1)], spread)
            totals[offset] = np.concatenate([[0], (own - moved).cumsum()])
        return totals[offset]

    def most_promising(offsets: list[int]) -> list[int]:
        best_run = {each: (saved(each) - np.minimum.accumulate(saved(each))).max() for each in offsets}
        return sorted((each for each in offsets if best_run[each] > LEAST_GAIN), key=lambda each: -best_run[each])

    best, best_saving = None, LEAST_GAIN
    onward, back = (most_promising(offsets)[:_OFFSETS] for offsets in _likely_offsets(lab, expected, own))
    for later, earlier in product(onward, [-offset for offset in back]):
        # A is start:stop and B is start + earlier:stop + later, so the saving splits into a part for each end.
        starts, stops = np.arange(count - earlier + 1), np.arange(count - later + 1)
        first, between, second = saved(later), saved(later - earlier), saved(-earlier)
        by_start = between[starts + earlier] - first[starts] - second[starts + earlier]
        by_stop = first[stops] - between[stops] + second[stops + later]
        shortest = _SHORTEST_PAGE + max(0, earlier - later)
        width = earlier - shortest + 1
        if width < 1:
            continue
        padded = np.concatenate([by_stop, np.full(count, -np.inf)])[shortest:]
        savings = by_start + ndimage.maximum_filter1d(padded, width, origin=-(width // 2))[: len(starts)]
        start = int(savings.argmax())
        if savings[start] > best_saving:
            stop = start + shortest + int(padded[start : start + width].argmax())
            best, best_saving = Slip("swapped", route, start, stop, earlier, extra=later - earlier), savings[start]
    if best and len(best.patches) > min(2 * LONGEST_STRIP, count // 4):
        yield best


def _likely_offsets(lab: Array, expected: Array, misfit: Array) -> tuple[list[int], list[int]]:
    """How far on, and how far back, the readings that suit the misfits lie: the peaks of a cross-correlation."""
    count = len(lab)
    wanted, found = (
        np.fft.rfft(misfit[:, None] ** 2 * (c - c.mean(axis=0)), 2 * count, axis=0) for c in (expected, lab)
    )
    agreement = np.fft.irfft((wanted.conj() * found).sum(axis=1))
    offsets = np.arange(_SHORTEST_PAGE, count - _SHORTEST_PAGE + 1)
    onward, back = (each[np.argsort(-agreement[each])[:_PEAKS]] for each in (offsets, -offsets))
    return onward.tolist(), back.tolist()
