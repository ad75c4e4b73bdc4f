"""The weight that base profiles get: which of them, in what mix, and how much beside the readings alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76, lab_to_xyz, to_relative, xyz_to_lab
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.model import tuning
from lattreg_cli.model.base import Base, HeldOutShifts
from lattreg_cli.model.departure import Departure
from lattreg_cli.model.estimate import Estimate, Observations
from lattreg_cli.model.guide import Guide
from lattreg_cli.regression.components import EffectsPosterior

_PROBES = 4000  # colours that sample the cube


def on_new_paper(base: Base, observations: Observations) -> Array:
    """The base's table in absolute Lab, scaled in XYZ so that its white and its black land on the readings of them."""
    rgb = observations.rgb
    measured, expected = lab_to_xyz(observations.lab), lab_to_xyz(base.relative(rgb))
    lightest, darkest = rgb.sum(axis=1).argmax(), rgb.sum(axis=1).argmin()
    scale = measured[lightest] / expected[lightest].clip(0.01)
    table = lab_to_xyz(base.table) * scale
    white, dark = table[-1], expected[darkest] * scale
    # Flare adds the same light to every dark colour. A chart whose darkest patch is far from black says little of it.
    flare = (measured[darkest] - dark) / (white - dark).clip(0.01) * np.exp(-rgb[darkest].sum())
    return xyz_to_lab(table + flare * (white - table))


@dataclass(frozen=True)
class _Trial:
    """A base, set against a few well spread readings."""

    base: Base
    table: Array  # absolute Lab, on the new paper
    posterior: EffectsPosterior
    cost: float  # lower for a base that explains the readings better

    @classmethod
    def of(cls, base: Base, seen: Observations) -> "_Trial":
        table = on_new_paper(base, seen)
        departure = Departure(Guide(table))
        unflattered = seen.less(base.held_out.at(seen.rgb))
        log_sizes, cost = departure.most_likely_sizes(unflattered)
        return cls(base, table, departure.posterior(unflattered, log_sizes), cost)

    @property
    def held_out_error(self) -> float:
        """The square of the mean root, which one misread patch moves little."""
        errors = delta_e76(self.posterior.leave_one_out()[0], self.posterior.y)
        return float(np.sqrt(errors).mean()) ** 2


def _tried(base: Base, seen: Observations) -> _Trial:
    """The trial of an update or, unless that is clearly better, of the base that the update was made from.

    Each update adds the noise of its few readings, which would otherwise pile up from month to month.
    """
    latest = _Trial.of(base, seen)
    if base.earlier is None:
        return latest
    earlier = _Trial.of(replace(base.earlier, name=base.name), seen)
    return latest if latest.held_out_error < tuning.RENEWAL * earlier.held_out_error else earlier


def mix_bases(bases: Sequence[Base], observations: Observations) -> tuple[Base, Array]:
    """The mix of the bases that explains the readings best, and each one's weight in it. The weights sum to 1."""
    if len(bases) == 1 and bases[0].earlier is None:
        return bases[0], np.ones(1)
    seen = observations.spread_out(tuning.MIXING_PATCHES)
    trials = [_tried(base, seen) for base in bases]
    if len(trials) == 1:
        return replace(trials[0].base, earlier=None), np.ones(1)
    best = int(np.argmin([trial.cost for trial in trials]))
    weights = _mixing_weights(trials, best)
    table = np.tensordot(weights, [trial.table for trial in trials], 1)
    shifts = np.tensordot(weights, [trial.base.held_out.at(observations.rgb) for trial in trials], 1)
    name, paper = trials[best].base.name, trials[best].base.paper
    return Base(name, to_relative(table, table[-1]), paper, held_out=HeldOutShifts(observations.rgb, shifts)), weights


def _mixing_weights(trials: Sequence[_Trial], best: int) -> Array:
    """Generalised least squares for how far to move from the best base towards each of the others."""
    departures = np.array([trial.posterior.y.T.ravel() for trial in trials])
    moves = (departures[best] - departures).T
    distances = np.linalg.norm(departures, axis=1) + 1e-6
    prior_spreads = tuning.MIXING_SPREAD * np.minimum(1, distances[best] / distances)
    weighted = trials[best].posterior.solve(moves)
    weights = np.linalg.solve(moves.T @ weighted + np.diag(prior_spreads**-2.0), weighted.T @ departures[best])
    weights[best] = 1 - weights.sum()
    return weights


def trust_in(based: Estimate, alone: Estimate, observations: Observations) -> float:
    """The share of `based` in a blend of the two, from how well each predicts every reading from the others."""
    # Each patch counts for the share of the cube that it is nearest to, so neither corners nor clusters decide.
    nearest = scipy.spatial.KDTree(observations.rgb).query(quasi_random_rgb(_PROBES))[1]
    shares = np.bincount(nearest, minlength=len(observations))
    with_base, without = (float(shares @ delta_e76(each.held_out, observations.lab)) for each in (based, alone))
    optimism = 1 + tuning.PLAIN_OPTIMISM / len(observations)
    return 1 / (1 + (with_base / max(optimism * without, 1e-9)) ** tuning.TRUST_SHARPNESS)
