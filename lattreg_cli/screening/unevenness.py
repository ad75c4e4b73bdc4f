"""Finding the stretches of a chart whose colours are all off in one way, and estimating by how much.

Patches lie on the page in no order of colour, so whatever their errors have in common along a stretch is the doing of
the print or the instrument. Where they are in order, the estimate allows for what the neighbours hide.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.screening.effects import MAIN_FIELDS, Explanation, estimate, misfit
from lattreg_cli.screening.neighbours import MEDIAN_SCORE
from lattreg_cli.screening.stretches import Stretch

# An effect counts past a mean ΔE76, and past a multiple of the patches' median error. Sound prints reach 1.7 ΔE76 over
# a strip or two and 0.9 over more. Lasers reach 1.6 times their error over a run, and 2.1 times at the top of a slope.
_LEAST_IF_SHORT, _LEAST_IF_LONG, _LEAST_IF_SLOPING = (2.0, 2.2), (1.3, 1.8), (1.3, 2.5)
_SHORT = 0.12  # as a share of the chart
_ALWAYS_AN_EFFECT = 4.0  # ΔE76
_LEAST_DRIFT = 1.0  # ΔE76 between files
_SEEN_IN_A_SCAN = 0.5  # the share of an effect that the scan sees, at least
_LEAST_EVIDENCE, _LEAST_PROMISE = 22.0, 10.0  # log Bayes factors: to be believed, and to be looked at closely
_MARKED_BONUS, _FILE_BONUS, _ACROSS_PENALTY = 5.0, 15.0, 3.0  # log prior odds
_FILE_FAVOUR = 1.5  # files may differ irregularly, and then some run of nearly the same patches fits better by chance
_SELF_PROVING = 200  # patches, below which up to twice the evidence is needed
_SCAN_SIZE = 1.5  # ΔE: the prior's spread for each field in the first scan
_SCAN_CLIP = 4.0  # a misread counts for no more than this in ΔE76, or in standard deviations if that is more
_LEAST_SPREAD = 0.1  # ΔE a channel
_MOST_EFFECTS, _SETTLING_ROUNDS = 8, 3
_MOST_LEFT = 0.6  # an effect must cut its patches' median error to this share, unless it then is as usual


@dataclass(frozen=True)
class Unevenness:
    stretch: Stretch
    shapes: Array  # (n, k), from the stretch
    changes: Array  # (n, 3, k): the change in each patch's Lab for each shape, at a level of 1
    noise: float  # the median ΔE76 of the chart's residuals, once every effect is out of them
    visibility: float  # the share of the shape's variance that the neighbours do not hide
    leftover: float  # the median ΔE76 that is still unexplained in the stretch, beyond what is usual

    @property
    def full(self) -> Array:
        """(n, 3): the change that each patch would have where the effect is strongest."""
        return self.changes[:, :, 0]

    @property
    def size(self) -> float:
        return float(np.linalg.norm(self.full[self.stretch.patches], axis=1).mean())

    def relative_to(self, level: float | None) -> Array:
        """(n, 3): each patch's change, counted from that at level 0 or 1, or else from the chart's average."""
        origin = self.shapes.mean(axis=0) if level is None else level * np.eye(self.shapes.shape[1])[0]
        return np.einsum("nck,nk->nc", self.changes, self.shapes - origin)


@dataclass(frozen=True)
class Residuals:
    values: Array  # (n, 3): each reading less what was expected of it
    spread: Array  # (n,): their standard deviations, up to a common factor
    present: Mask
    fields: Array  # (n, 3, k), from `colour_fields`
    # What (n, m) changes to the readings would do to the residuals, in which neighbours' changes partly cancel.
    response: Callable[[Array], Array] = lambda changes: changes

    def design(self, shapes: Array) -> Array:
        changes = shapes[:, None, :, None] * self.fields[:, :, None]
        seen = self.response(changes.reshape(len(shapes), -1)) * self.present[:, None]
        return seen.reshape(len(shapes), 3, -1)

    def scaled_spread(self, remainder: Array) -> Array:
        factor = np.median((np.linalg.norm(remainder, axis=1) / self.spread)[self.present]) / MEDIAN_SCORE
        return np.maximum(factor * self.spread, _LEAST_SPREAD)


def find_effects(residuals: Residuals, stretches: list[Stretch], lenience: float = 1) -> list[Unevenness]:
    """The clear effects, strongest first. `lenience` scales the size and evidence that they must have."""
    count = len(residuals.values)
    search = _Search(residuals, stretches, lenience)
    found: list[Stretch] = []
    while stretches and len(found) < _MOST_EFFECTS and (best := search.take_best()):
        found.append(best)
    if not found:
        return []
    shapes = [stretch.shapes(count) for stretch in found]
    values = residuals.values * residuals.present[:, None]
    joint = estimate(residuals.design(np.hstack([np.ones((count, 1)), *shapes])), values, search.spread)
    changes = residuals.fields @ joint.amounts.reshape(-1, residuals.fields.shape[2])[1:].T
    parts = np.split(changes, np.cumsum([each.shape[1] for each in shapes])[:-1], axis=2)
    errors, noise = np.linalg.norm(joint.remainder, axis=1), search.noise(joint.remainder)

    def visibility(shape: Array) -> float:
        return float(np.sum(residuals.response(shape) * (shape - shape.mean())) / (count * shape.var()))

    effects = [
        Unevenness(stretch, shape, part, noise, visibility(shape[:, :1]), _excess(errors, stretch))
        for stretch, shape, part in zip(found, shapes, parts, strict=True)
    ]
    return [effect for effect in effects if effect.size >= search.least_size(effect.stretch, noise)]


def _excess(errors: Array, stretch: Stretch) -> float:
    if stretch.slope:
        return 0.0
    return float(abs(np.median(errors[stretch.patches]) - np.median(np.delete(errors, stretch.patches))))


class _Search:
    def __init__(self, residuals: Residuals, stretches: list[Stretch], lenience: float) -> None:
        self.residuals, self.stretches, self.count = residuals, stretches, len(residuals.values)
        self.lenience = lenience
        # On a small chart a chance effect, once taken out, makes the model tighter and so seems to prove itself.
        caution = np.clip(_SELF_PROVING / self.count, 1, 2)
        self.least_evidence = _LEAST_EVIDENCE * (lenience**2 if lenience < 1 else caution)
        self.remainder = residuals.values * residuals.present[:, None]
        self.spread = residuals.scaled_spread(self.remainder)

    @cached_property
    def everywhere(self) -> Array:
        return self.residuals.design(np.ones((self.count, 1)))

    def least_size(self, stretch: Stretch, noise: float) -> float:
        if stretch.is_file:
            return self.lenience * _LEAST_DRIFT
        is_short = stretch.stop - stretch.start < _SHORT * self.count
        size, multiple = _LEAST_IF_SHORT if is_short else _LEAST_IF_SLOPING if stretch.slope else _LEAST_IF_LONG
        size *= 1 if is_short else self.lenience  # a model can hide little of a short run
        return max(size, self.lenience * min(multiple * noise, _ALWAYS_AN_EFFECT))

    def noise(self, remainder: Array) -> float:
        return float(np.median(np.linalg.norm(remainder[self.residuals.present], axis=1)))

    def take_best(self) -> Stretch | None:
        """The stretch with the most evidence, if it has enough, whose effect is then taken out of the remainder."""
        leaders = self._leaders()
        if not leaders:
            return None
        before = estimate(self.everywhere, self.remainder, self.spread)
        trials = [self._settle(stretch) for stretch in leaders]

        def merit(trial: tuple[Stretch, Explanation]) -> float:
            stretch, after = trial
            return (after.evidence - before.evidence) * (_FILE_FAVOUR if stretch.is_file else 1) + _bonus(stretch)

        for stretch, after in sorted(trials, key=merit, reverse=True):
            is_evident = after.evidence - before.evidence + _bonus(stretch) > self.least_evidence
            if is_evident and self._explains(stretch, before, after):
                self.remainder, self.spread = after.remainder, self.residuals.scaled_spread(after.remainder)
                return stretch
        return None

    def _leaders(self) -> list[Stretch]:
        """The most promising stretch of each kind: any run, a slope, a strip or page, and a file."""
        promise, sizes = self._scan(self.remainder)
        promise += [_bonus(stretch) for stretch in self.stretches]
        noise = self.noise(self.remainder)
        leaders: dict[tuple[bool, ...], Stretch] = {}
        for at in np.argsort(-promise)[: np.sum(promise > _LEAST_PROMISE)]:
            stretch = self.stretches[at]
            if sizes[at] > _SEEN_IN_A_SCAN * self.least_size(stretch, noise):
                leaders.setdefault((bool(stretch.slope), stretch.is_marked, stretch.is_file), stretch)
        return list(leaders.values())

    def _scan(self, remainder: Array) -> tuple[Array, Array]:
        """Roughly the evidence for every stretch at once, and the size of its effect, from sums over its patches."""
        starts = np.cumsum([0, *(each.stop - each.start for each in self.stretches)])
        patches = np.concatenate([stretch.patches for stretch in self.stretches])
        levels = np.concatenate([stretch.levels for stretch in self.stretches])
        shapes = sparse.csr_array((levels, patches, starts), shape=(len(self.stretches), self.count))
        fields = self.residuals.fields[:, :, MAIN_FIELDS] * (self.residuals.present / self.spread)[:, None, None]
        errors = np.linalg.norm(remainder, axis=1)
        clipped = 1 / np.maximum(1, errors / (_SCAN_CLIP * np.maximum(self.spread, 1)))
        scores = remainder * (clipped / self.spread)[:, None]
        pulls = np.einsum("nck,nc->nk", fields, scores)
        weights = (fields.transpose(0, 2, 1) @ fields).reshape(self.count, -1)
        # What the whole chart shares is no unevenness, so each shape counts less its mean.
        mean = shapes.mean(axis=1)[:, None]
        pull = shapes @ pulls - mean * pulls.sum(axis=0)
        weight = shapes.power(2) @ weights - 2 * mean * (shapes @ weights) + mean**2 * weights.sum(axis=0)
        precision = _SCAN_SIZE**2 * weight.reshape(-1, len(MAIN_FIELDS), len(MAIN_FIELDS)) + np.eye(len(MAIN_FIELDS))
        amounts = _SCAN_SIZE**2 * np.linalg.solve(precision, pull[:, :, None])[:, :, 0]
        plain = self.residuals.fields[:, :, MAIN_FIELDS].reshape(-1, len(MAIN_FIELDS))
        sizes = np.sqrt((amounts @ (plain.T @ plain) * amounts).sum(axis=1) / self.count)
        return ((pull * amounts).sum(axis=1) - np.linalg.slogdet(precision)[1]) / 2, sizes

    def _estimate(self, stretch: Stretch) -> Explanation:
        design = np.concatenate([self.everywhere, self.residuals.design(stretch.shapes(self.count))], axis=2)
        return estimate(design, self.remainder, self.spread)

    def _settle(self, stretch: Stretch) -> tuple[Stretch, Explanation]:
        """The stretch with its ends where they suit the residuals best, and its estimate."""
        fit = self._estimate(stretch)
        if stretch.slope or stretch.is_file:
            return stretch, fit
        for _ in range(_SETTLING_ROUNDS):
            moved = self._best_ends(stretch, fit)
            if moved == stretch:
                break
            stretch, fit = moved, self._estimate(moved)
        return stretch, fit

    def _best_ends(self, stretch: Stretch, fit: Explanation) -> Stretch:
        shared, own = np.split(fit.amounts, 2)
        remainder, change = self.remainder - self.everywhere @ shared, self.residuals.fields @ own

        def cost(other: Stretch) -> float:
            seen = self.residuals.response(other.shapes(self.count) * change) * self.residuals.present[:, None]
            return misfit(remainder - seen, self.spread) - _bonus(other)

        while (best := min([stretch, stretch.snapped(), *stretch.variations()], key=cost)) != stretch:
            stretch = best
        return stretch

    def _explains(self, stretch: Stretch, before: Explanation, after: Explanation) -> bool:
        """Whether the effect is worth naming, and is more than the mean of some unrelated misreads."""
        change = self.residuals.fields @ after.amounts.reshape(-1, self.residuals.fields.shape[2])[1]
        was, left = (
            np.median((np.linalg.norm(fit.remainder, axis=1) / self.spread)[stretch.patches]) for fit in (before, after)
        )
        size = np.linalg.norm(change[stretch.patches], axis=1).mean()
        return bool(
            size >= self.least_size(stretch, self.noise(after.remainder))
            and left < max(_MOST_LEFT * was, 2 * MEDIAN_SCORE)
        )


def _bonus(stretch: Stretch) -> float:
    """The log prior odds. A run that starts or stops with the chart has only one end that must be found."""
    reaches_an_end = stretch.start == 0 or stretch.stop == len(stretch.route.patches)
    bonus = _FILE_BONUS if stretch.is_file else _MARKED_BONUS * max(stretch.is_marked, reaches_an_end / 2)
    return bonus - _ACROSS_PENALTY * stretch.route.is_across
