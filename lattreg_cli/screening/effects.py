"""The ways in which a print's colours can move together, and how much of each there is in some residuals."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import D50, lab_to_xyz, xyz_to_lab
from lattreg_cli.model.difference import INKS
from lattreg_cli.screening.slips import surprise

Printer = Callable[[Array], Array]  # from (n, 3) RGB to absolute Lab

_STRENGTHS = (0.85, 0.5, 0.0)  # of an ink; any other strength is nearly a blend of these
_DOT_GAIN = 0.05  # added to half an ink
# As shares of the light: what a lifted instrument keeps, and what it lets in from the room.
_LIFTS = ((1.0, 0.005), (0.95, 0.0), (1.0, 0.04), (0.5, 0.0), (0.5, 0.03))
_PER_INK = len(_STRENGTHS) + 1
# Enough to notice any effect by: the first field of each ink, the six tints, and stray light.
MAIN_FIELDS = np.r_[0 : 3 * _PER_INK : _PER_INK, 3 * _PER_INK : 3 * _PER_INK + 7]
_ONE_INK = 0.8  # the share of an effect's square that one ink must explain, to be named as its cause
_FIRST_SIZE, _LEAST_SIZE = 3.0, 0.15  # ΔE: the prior's spread for each field, at first and at the least
_ROUNDS = 8


def with_less_ink(rgb: Array, ink: int, strength: float) -> Array:
    weaker = rgb.copy()
    weaker[:, ink] = 1 - strength * (1 - rgb[:, ink])
    return weaker.clip(0, 1)


def colour_fields(rgb: Array, printer: Printer) -> Array:
    """(n, 3, k): how each patch's Lab moves under each kind of change, scaled to a root mean square ΔE of 1."""
    lab, fields = printer(rgb), []
    for ink in range(3):
        fields += [printer(with_less_ink(rgb, ink, strength)) - lab for strength in _STRENGTHS]
        fields.append(printer(rgb - 4 * _DOT_GAIN * rgb * (1 - rgb) * np.eye(3)[ink]) - lab)
    fields += [shape * axis for shape in (np.ones((len(rgb), 1)), 1 - lab[:, :1] / 100) for axis in np.eye(3)]
    xyz = lab_to_xyz(lab)
    fields += [*(xyz_to_lab(kept * xyz + stray * D50) - lab for kept, stray in _LIFTS), lab * [0, 1, 1]]
    stacked = np.stack(fields, axis=2)
    return stacked / np.sqrt((stacked**2).sum(axis=1).mean(axis=0) + 1e-6)


def ink_behind(change: Array, fields: Array) -> tuple[str, bool] | None:
    """The one ink that explains an (n, 3) change of Lab, if one does, and whether the change makes it weaker."""
    for ink, name in enumerate(INKS):
        own = fields[:, :, ink * _PER_INK : (ink + 1) * _PER_INK].reshape(-1, _PER_INK)
        explained = own @ np.linalg.lstsq(own, change.ravel())[0]
        if explained @ explained > _ONE_INK * np.sum(change**2):
            return name, bool(own[:, 0] @ change.ravel() > 0)
    return None


@dataclass(frozen=True)
class Explanation:
    amounts: Array  # (k,)
    remainder: Array  # (n, 3)
    evidence: float  # the log marginal likelihood, less a constant


def estimate(design: Array, residuals: Array, spread: Array) -> Explanation:
    """Explain (n, 3) residuals, of (n,) standard deviations, by the (n, 3, k) design.

    Student's t discounts misreads. Each amount has a Gaussian prior whose variance is learned, so that the fields
    that are not needed fall away (Tipping, "Sparse Bayesian learning and the relevance vector machine", 2001).
    """
    flat, variances = design.reshape(-1, design.shape[2]), np.full(design.shape[2], _FIRST_SIZE**2)
    remainder = residuals
    for _ in range(_ROUNDS):
        weights = student_weights(remainder, spread).repeat(3)
        precision = (flat.T * weights) @ flat + np.diag(1 / variances)
        covariance = np.linalg.inv(precision)
        amounts = covariance @ (flat.T @ (weights * residuals.ravel()))
        remainder = residuals - design @ amounts
        price = (amounts**2 / variances).sum() + np.linalg.slogdet(precision)[1] + np.log(variances).sum()
        variances = amounts**2 + covariance.diagonal() + _LEAST_SIZE**2
    return Explanation(amounts, remainder, -misfit(remainder, spread) - price / 2)


def misfit(residuals: Array, spread: Array) -> float:
    return float(surprise(np.linalg.norm(residuals, axis=1) / spread).sum())


def student_weights(residuals: Array, spread: Array) -> Array:
    """The least-squares weights under which a step lowers `misfit`."""
    return 7 / (4 * spread**2 + (residuals**2).sum(axis=1))
