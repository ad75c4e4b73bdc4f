"""How far to lean on base profiles: which of them, in what mix, and how much beside the readings alone."""

from collections.abc import Sequence

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.color import delta_e76, lab_to_xyz, xyz_to_lab
from lattreg_cli.model.base import Base
from lattreg_cli.model.device_table import DeviceTable
from lattreg_cli.model.estimate import Estimate, Observations
from lattreg_cli.model.guide import Guide
from lattreg_cli.model.guided import Departure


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


def mix_bases(bases: Sequence[Base], observations: Observations) -> tuple[Base, Array]:
    """The mix of the bases that explains the readings best, and each one's weight in it. The weights sum to 1."""
    if len(bases) == 1:
        return bases[0], np.ones(1)
    seen = observations[_spread_rows(observations.rgb, tuning.MIXING_PATCHES)]
    tables = [on_new_paper(base, seen) for base in bases]
    sizes, costs = zip(*(Departure(Guide(table)).most_likely_sizes(seen) for table in tables), strict=True)
    best = int(np.argmin(costs))
    posterior = Departure(Guide(tables[best])).posterior(seen, sizes[best])
    # Generalised least squares for how far to move from the best base towards each of the others.
    at_patches = np.array([DeviceTable(table, float).at(seen.rgb.T)[0].ravel() for table in tables])
    moves = (at_patches - at_patches[best]).T
    weighed = posterior.solve(moves)
    stiffness = np.eye(len(bases)) / tuning.MIXING_SPREAD**2
    weights = np.linalg.solve(moves.T @ weighed + stiffness, weighed.T @ posterior.y.T.ravel())
    weights[best] = 1 - weights.sum()
    table = np.tensordot(weights, tables, 1)
    return Base(bases[best].name, xyz_to_lab(lab_to_xyz(table), lab_to_xyz(table[-1])), bases[best].paper), weights


def _spread_rows(rgb: Array, most: int) -> np.ndarray:
    """White, and then each time the patch that is furthest from those already taken."""
    rows, gaps = [int(rgb.sum(axis=1).argmax())], np.full(len(rgb), np.inf)
    while len(rows) < min(most, len(rgb)):
        gaps = np.minimum(gaps, np.linalg.norm(rgb - rgb[rows[-1]], axis=1))
        rows.append(int(gaps.argmax()))
    return np.array(rows)


def trust_in(based: Estimate, alone: Estimate, observations: Observations) -> float:
    """The share of `based` in a blend of the two, from how well each predicts every reading from the others."""
    # A patch that is hard to predict in any case, such as a corner, counts for less.
    with_base, without = (
        (delta_e76(each.held_out, observations.lab) / based.held_out_spread).sum() for each in (based, alone)
    )
    optimism = 1 + tuning.PLAIN_OPTIMISM / len(observations)
    return float(1 / (1 + (with_base / max(optimism * without, 1e-9)) ** tuning.TRUST_SHARPNESS))
