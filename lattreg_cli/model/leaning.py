"""How far to lean on base profiles: which of them, in what mix, and how much beside the readings alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76, lab_to_xyz, to_relative, xyz_to_lab
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.model import tuning
from lattreg_cli.model.base import Base
from lattreg_cli.model.estimate import Estimate, Observations
from lattreg_cli.model.guide import Guide
from lattreg_cli.model.guided import Departure
from lattreg_cli.regression.components import EffectsPosterior

_PROBES = 4000  # colours that stand for all


def on_new_paper(base: Base, observations: Observations) -> Array:
    """The base's table in absolute Lab, scaled in XYZ so that its white and its black land on the readings of them."""
    rgb, measured = observations.rgb, lab_to_xyz(observations.lab)
    expected, table = base.relative(rgb), lab_to_xyz(base.table)
    lightest, darkest = rgb.sum(axis=1).argmax(), rgb.sum(axis=1).argmin()
    scale = measured[lightest] / lab_to_xyz(expected[lightest]).clip(0.01)
    white, dark = table[-1] * scale, lab_to_xyz(expected[darkest]) * scale
    # Flare adds the same light to every dark colour. A chart whose darkest patch is far from black says little of it.
    flare = (measured[darkest] - dark) / (white - dark).clip(0.01) * np.exp(-rgb[darkest].sum())
    return xyz_to_lab(table * scale + flare * (white - table * scale))


@dataclass(frozen=True)
class _Trial:
    """A base, set against a few well spread readings."""

    base: Base
    table: Array  # absolute Lab, on the new paper
    posterior: EffectsPosterior
    cost: float

    @classmethod
    def of(cls, base: Base, seen: Observations) -> "_Trial":
        table = on_new_paper(base, seen)
        departure = Departure(Guide(table))
        log_sizes, cost = departure.most_likely_sizes(seen)
        return cls(base, table, departure.posterior(seen, log_sizes), cost)

    @property
    def held_out_error(self) -> float:
        return float(np.mean(np.sqrt(delta_e76(self.posterior.leave_one_out()[0], self.posterior.y)))) ** 2


def _tried(base: Base, seen: Observations) -> _Trial:
    """An update carries the noise of its few readings, which would pile up month by month. Its own base does not."""
    latest = _Trial.of(base, seen)
    if base.earlier is None:
        return latest
    earlier = _Trial.of(replace(base.earlier, name=base.name), seen)
    return latest if latest.held_out_error < tuning.RENEWAL * earlier.held_out_error else earlier


def mix_bases(bases: Sequence[Base], observations: Observations) -> tuple[Base, Array]:
    """The mix of the bases that explains the readings best, and each one's weight in it. The weights sum to 1."""
    if len(bases) == 1 and bases[0].earlier is None:
        return bases[0], np.ones(1)
    seen = observations[_spread_rows(observations.rgb, tuning.MIXING_PATCHES)]
    trials = [_tried(base, seen) for base in bases]
    first = int(np.argmin([trial.cost for trial in trials]))
    best = trials[first]
    if len(bases) == 1:
        return replace(best.base, earlier=None), np.ones(1)
    # Generalised least squares for how far to move from the best base towards each of the others.
    departures = np.array([trial.posterior.y.T.ravel() for trial in trials])
    moves, distances = (departures[first] - departures).T, np.linalg.norm(departures, axis=1) + 1e-6
    spreads = tuning.MIXING_SPREAD * np.minimum(1, distances[first] / distances)
    weighed = best.posterior.solve(moves)
    weights = np.linalg.solve(moves.T @ weighed + np.diag(spreads**-2.0), weighed.T @ departures[first])
    weights[first] = 1 - weights.sum()
    table = np.tensordot(weights, [trial.table for trial in trials], 1)
    return Base(best.base.name, to_relative(table, table[-1]), best.base.paper), weights


def _spread_rows(rgb: Array, most: int) -> np.ndarray:
    """White, and then each time the patch that is furthest from those already taken."""
    rows, gaps = [int(rgb.sum(axis=1).argmax())], np.full(len(rgb), np.inf)
    while len(rows) < min(most, len(rgb)):
        gaps = np.minimum(gaps, np.linalg.norm(rgb - rgb[rows[-1]], axis=1))
        rows.append(int(gaps.argmax()))
    return np.array(rows)


def trust_in(based: Estimate, alone: Estimate, observations: Observations) -> float:
    """The share of `based` in a blend of the two, from how well each predicts every reading from the others."""
    # Each patch counts for the share of the cube that it is nearest to, so neither corners nor clusters decide.
    shares = np.bincount(KDTree(observations.rgb).query(quasi_random_rgb(_PROBES))[1], minlength=len(observations))
    with_base, without = (float(shares @ delta_e76(each.held_out, observations.lab)) for each in (based, alone))
    optimism = 1 + tuning.PLAIN_OPTIMISM / len(observations)
    return 1 / (1 + (with_base / max(optimism * without, 1e-9)) ** tuning.TRUST_SHARPNESS)
