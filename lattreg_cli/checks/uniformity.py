"""Finding the regions of a chart that are off, and whether a fault of the print or bad readings explain each best.

Patches lie on the page in no order of colour, so whatever their errors have in common over a region is the doing of
the print or the instrument. Where they are in order, the estimate allows for what the neighbours hide.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli.arrays import Array, Mask, Printer
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.faults import FAULTS, INKS, signatures
from lattreg_cli.checks.inference import MEDIAN_SCORE, Regression, climb, lengths, misfit, regress, student_t_nll
from lattreg_cli.checks.layout import SHORTEST_REGION, Region, ScanOrder, clusters
from lattreg_cli.checks.neighbours import Neighbours
from lattreg_cli.checks.outliers import Consensus

_MOST_REGIONS = 8
_FEWEST_IN_A_RUN = 3  # outliers
_GAP_IN_A_RUN = 4  # sound-looking readings in a row that end a run of bad ones


@dataclass(frozen=True)
class Unevenness:
    region: Region
    shapes: Array  # (n, k), from the region
    shifts: Array  # (n, 3, k): the change in each patch's Lab for each shape, at a level of 1
    evidence: float  # the log odds for it
    noise: float  # the median ΔE76 of the chart's errors, once all unevenness is out of them
    leftover: float  # by how much the median ΔE76 in the region then still differs from that
    visibility: float  # the share of it that the neighbours do not hide

    @property
    def full_shift(self) -> Array:
        """(n, 3): the change that each patch would have where the fault is strongest."""
        return self.shifts[:, :, 0]

    @property
    def size(self) -> float:
        return float(lengths(self.full_shift[self.region.patches]).mean())

    @property
    def visible_size(self) -> float:
        """On an ordered chart the size is a guess from the little that shows, so only that little counts."""
        visible = float(np.clip(self.visibility, 0, 1))
        # A large region shows at least at its edges. A few patches along a ramp may only be where the printer bends.
        return self.size * (visible if self.share < thresholds.FEW else visible**0.5)

    @property
    def share(self) -> float:
        return len(self.region) / len(self.shapes)

    def shift_from(self, level: int | None) -> Array:
        """(n, 3): each patch's change, counted from that at level 0 or 1, or else from the chart's average."""
        origin = self.shapes.mean(axis=0) if level is None else level * np.eye(self.shapes.shape[1])[0]
        return np.einsum("nck,nk->nc", self.shifts, self.shapes - origin)


def least_size(region: Region, noise: float) -> float:
    """The mean ΔE76 past which a region is uneven. Sound prints have some unevenness, and noisy ones have more."""
    if region.is_file:
        return thresholds.LEAST_DRIFT
    is_short = len(region) < thresholds.FEW * len(region.order)
    over_noise = thresholds.STRIP_OVER_NOISE if is_short or region.slope else thresholds.PAGE_OVER_NOISE
    least = thresholds.UNEVEN_STRIP if is_short else thresholds.UNEVEN_PAGE
    return float(np.clip(over_noise * noise, least, thresholds.NOISY_LEEWAY * least))


def visibility(neighbours: Neighbours, levels: Array) -> float:
    """The share of a fault with these (n, 1) levels that shows in the errors: about 1 on a shuffled chart."""
    centred = levels - levels.mean()
    return float(np.sum(neighbours.errors(centred) * centred) / np.sum(centred**2))


def why_unevenness_is_unchecked(consensus: Consensus, order: ScanOrder) -> str:
    """A sentence, if even a gross fade from the start of the chart to its end could have been missed."""
    count = len(consensus.errors)
    levels = Region(order, 0, len(order), slope=1).shapes(count)[:, :1]
    if visibility(consensus.neighbours, levels) < thresholds.LEAST_VISIBILITY:
        return "Unevenness could not be checked, since the patches are in order of colour."
    scores = thresholds.GROSS_CHANGE * (levels[:, 0] - levels.mean()) / consensus.spread
    if np.sum(scores**2) / 2 * _independence(count) < thresholds.UNEVEN_EVIDENCE:
        return "Unevenness could not be checked, since the patches are too few to predict one another closely."
    return ""


def _independence(count: int) -> float:
    """The share of the evidence that counts. A small chart's errors depend on one another, and overstate it."""
    return count / (count + thresholds.SMALL_SAMPLE)


class RegionSearch:
    """Takes the best explanation out of a chart's errors, again and again, while one has enough evidence."""

    def __init__(self, consensus: Consensus, errors: Array, present: Mask, printer: Printer) -> None:
        """`errors` are those of the readings as they were read, though `consensus` may be of corrected ones."""
        self.neighbours, self.errors, self.remainder = consensus.neighbours, errors, errors
        self.present, self.outliers = present.copy(), present & ~consensus.trusted
        self.printer = printer
        self.slight_signatures = signatures(printer, self.neighbours.rgb, FAULTS, grave=False)
        self._relative_spread = consensus.spread

    def find(self, regions: list[Region], orders: Sequence[ScanOrder]) -> tuple[list[Unevenness], list[Region]]:
        """The uneven regions, the strongest first, and the runs of bad readings."""
        evidence: dict[Region, float] = {}
        left_out = []
        while regions and len(evidence) < _MOST_REGIONS:
            bad_runs = dict(self._as_bad_readings(run) for run in self._outlier_runs(orders))
            fits = dict(self._fitted(region) for region in (*self._leaders(regions), *bad_runs))
            odds = {region: self._odds(region, fit) for region, fit in fits.items() if self._is_plausible(region, fit)}
            best = max(odds, key=lambda region: odds[region], default=None)
            best_odds = odds[best] if best is not None else 0
            worst_run = max(bad_runs, key=lambda run: bad_runs[run], default=None)
            if worst_run is not None and bad_runs[worst_run] > max(best_odds, thresholds.WORTH_A_LOOK):
                self.present[worst_run.patches] = False
                left_out.append(worst_run)
            elif best is not None and best_odds > thresholds.UNEVEN_EVIDENCE and best not in evidence:
                evidence[best], self.remainder = best_odds, fits[best].remainder
                # Those that this fault explains can no longer be a run of bad readings.
                self.outliers &= lengths(self.remainder) > lengths(self.errors) / 2
            else:
                break
        return self._fitted_together(evidence) if evidence else [], left_out

    @cached_property
    def signatures(self) -> Array:
        return signatures(self.printer, self.neighbours.rgb, FAULTS)

    @property
    def _spread(self) -> Array:
        """Scaled to the errors that are left. It is vast for absent readings, which so count for nothing."""
        factor = np.median((lengths(self.remainder) / self._relative_spread)[self.present]) / MEDIAN_SCORE
        return np.where(self.present, np.maximum(factor * self._relative_spread, thresholds.LEAST_SPREAD), 1e6)

    def _noise(self, remainder: Array) -> float:
        return float(np.median(lengths(remainder[self.present])))

    def _design(self, shapes: Array) -> Array:
        """(n, 3, k): what each signature, in each of (n, m) shapes, would do to the errors."""
        shifts = (shapes - shapes.mean(axis=0))[:, None, :, None] * self.signatures[:, :, None]
        return self.neighbours.errors(shifts.reshape(len(shapes), -1)).reshape(len(shapes), 3, -1)

    def _outlier_runs(self, orders: Sequence[ScanOrder]) -> list[Region]:
        runs = [
            (order, run)
            for order in orders
            for run in clusters((self.outliers & self.present)[order.patches], _GAP_IN_A_RUN)
        ]
        return [Region(order, int(run[0]), int(run[-1]) + 1) for order, run in runs if len(run) >= _FEWEST_IN_A_RUN]

    def _widening(self, region: Region, remainder: Array) -> float:
        """How many times larger the errors are in the region than they should be."""
        rows = region.patches[self.present[region.patches]]
        return float(np.median(lengths(remainder[rows]) / self._spread[rows]) / MEDIAN_SCORE) if len(rows) else 1.0

    def _as_bad_readings(self, region: Region) -> tuple[Region, float]:
        """The run with its best ends, and the log odds that its errors have nothing in common but their size."""
        scores, widening = lengths(self.remainder) / self._spread, max(self._widening(region, self.remainder), 1)
        gains = (student_t_nll(scores) - student_t_nll(scores / widening) - 3 * np.log(widening)) * self.present

        def odds(run: Region) -> float:
            return float(gains[run.patches].sum() + _prior_odds(run))

        best = climb(region, Region.variations, odds)
        return best, odds(best) if len(best) >= SHORTEST_REGION else 0

    def _leaders(self, regions: list[Region]) -> list[Region]:
        """The most promising region of each kind, by one step of least squares for all of them at once."""
        count, spread = len(self.errors), self._spread
        starts = np.cumsum([0, *map(len, regions)])
        patches = np.concatenate([region.patches for region in regions])
        levels = np.concatenate([region.levels for region in regions])
        shapes = scipy.sparse.csr_array((levels, patches, starts), shape=(len(regions), count))
        columns = self.slight_signatures / spread[:, None, None]
        # No one reading may count for more than an outlier does.
        scores = self.remainder / np.maximum(spread, lengths(self.remainder) / thresholds.MOST_SWAY)[:, None]
        pulls = np.einsum("nck,nc->nk", columns, scores)
        weights = (columns.transpose(0, 2, 1) @ columns).reshape(count, -1)
        # What the whole chart shares is no unevenness, so each shape counts less its mean.
        mean = shapes.mean(axis=1)[:, None]
        pull = shapes @ pulls - mean * pulls.sum(axis=0)
        weight = shapes.power(2) @ weights - 2 * mean * (shapes @ weights) + mean**2 * weights.sum(axis=0)
        prior, size = (thresholds.FAULT_PRIOR / 2) ** 2, columns.shape[2]
        precision = prior * weight.reshape(-1, size, size) + np.eye(size)
        amounts = prior * np.linalg.solve(precision, pull[:, :, None])[:, :, 0]
        odds = ((pull * amounts).sum(axis=1) - np.linalg.slogdet(precision)[1]) / 2
        odds += [_prior_odds(region) for region in regions]

        leaders: dict[tuple[bool, ...], Region] = {}
        noise = self._noise(self.remainder)
        for at in np.argsort(-odds)[: np.sum(odds > thresholds.WORTH_A_LOOK)]:
            region = regions[at]
            size = lengths(self.slight_signatures[region.patches] @ amounts[at]).mean()
            if size > least_size(region, noise) / 2:  # this one step sees at least half of a fault
                is_short = len(region) < thresholds.FEW * count
                leaders.setdefault((bool(region.slope), is_short, region.natural_ends == 2, region.is_file), region)
        return list(leaders.values())

    def _fitted(self, region: Region) -> tuple[Region, Regression]:
        """The region with its ends where they suit the errors best, and its faults."""
        count, spread = len(self.errors), self._spread
        fit = regress(self._design(region.shapes(count)), self.remainder, spread)
        if region.slope or region.is_file:
            return region, fit
        shift = self.signatures @ fit.amounts

        def odds(other: Region) -> float:
            seen = self.neighbours.errors((other.shapes(count) - len(other) / count) * shift)
            return _prior_odds(other) - misfit(self.remainder - seen, spread)

        moved = climb(region, Region.variations, odds)
        if moved == region:
            return region, fit
        refit = regress(self._design(moved.shapes(count)), self.remainder, spread)
        is_better = self._odds(moved, refit) > self._odds(region, fit) + 1
        return self._fitted(moved) if is_better else (moved, refit)

    def _odds(self, region: Region, fit: Regression) -> float:
        gain = (fit.evidence + misfit(self.remainder, self._spread)) * _independence(len(self.errors))
        return gain * (thresholds.FILE_FAVOUR if region.is_file else 1) + _prior_odds(region)

    def _is_plausible(self, region: Region, fit: Regression) -> bool:
        """A fault must be large enough to name. On a few patches, it must be more than the mean of some misreads."""
        shift = self.signatures[region.patches] @ fit.amounts[: self.signatures.shape[2]]
        is_large = lengths(shift).mean() >= least_size(region, self._noise(fit.remainder))
        is_few = len(region) < thresholds.FEW * len(self.errors) and not region.is_file
        return bool(is_large and not (is_few and self._widening(region, fit.remainder) > thresholds.MOST_WIDENING))

    def _fitted_together(self, evidence: dict[Region, float]) -> list[Unevenness]:
        shapes = [region.shapes(len(self.errors)) for region in evidence]
        design = self._design(np.hstack(shapes))
        # Each ink alone competes with the whole table, whose other faults would then only add noise.
        sources = np.tile([fault.source for fault in FAULTS for _ in fault.amounts], np.hstack(shapes).shape[1])
        designs = (design, *(design * (sources == ink) for ink in INKS))
        fit = max((regress(each, self.errors, self._spread) for each in designs), key=lambda fit: fit.evidence)
        shifts = self.signatures @ fit.amounts.reshape(-1, self.signatures.shape[2]).T
        own_shifts = np.split(shifts, np.cumsum([shape.shape[1] for shape in shapes])[:-1], axis=2)
        noise, found = self._noise(fit.remainder), []
        for (region, odds), shape, shift in zip(evidence.items(), shapes, own_shifts, strict=True):
            inside = np.median(lengths(fit.remainder[region.patches]))
            outside = inside if region.slope else np.median(np.delete(lengths(fit.remainder), region.patches))
            seen = visibility(self.neighbours, shape[:, :1])
            found.append(Unevenness(region, shape, shift, odds, noise, float(abs(inside - outside)), seen))
        # If the files differ grossly, anything else is only what that leaves over.
        if found[0].region.is_file and found[0].size > thresholds.GROSS_CHANGE:
            return [each for each in found if each.region.is_file]
        return [each for each in found if each.visible_size >= least_size(each.region, noise)]


def _prior_odds(region: Region) -> float:
    """Faults tend to start and stop with strips, and still more with files."""
    return thresholds.NATURAL_END_ODDS * region.natural_ends * (3 if region.is_file else 1)
