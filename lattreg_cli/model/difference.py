"""How far a printer is from a base profile, and in what way."""

from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76, to_absolute
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.model.base import Base
from lattreg_cli.model.base_weighting import on_new_paper
from lattreg_cli.model.device_table import DEVICE_LATTICE
from lattreg_cli.model.estimate import Observations
from lattreg_cli.model.guide import Guide
from lattreg_cli.model.printer import PrinterModel

INKS = ("cyan", "magenta", "yellow")  # what R, G and B hold back
_PROBES = 400
_LEAST_SHARE, _LEAST_PART = 0.15, 0.2  # a part that explains a smaller share, or fewer ΔE76, is not named


@dataclass(frozen=True)
class Part:
    kind: str  # "paper", "tone" or one of INKS
    delta_e: float  # how far it alone moves colours on average; one part may undo another
    detail: str


@dataclass(frozen=True)
class Difference:
    mean: float  # ΔE76, over the RGB cube
    parts: tuple[Part, ...]  # the largest first


def difference_from(base: Base, model: PrinterModel) -> Difference:
    """Allow for the paper first. Then, in turn, allow for whichever of the tone curve and the inks explains most."""
    rgb, ends = quasi_random_rgb(_PROBES), DEVICE_LATTICE.nodes()[[0, -1]]
    printed, expected = model.predict(rgb), base.predict(rgb)
    whole = float(delta_e76(printed, expected).mean())
    at = Guide(on_new_paper(base, Observations(ends, model.predict(ends), np.ones(2)))).at(rgb)
    left = printed - at.lab
    black = model.black[0] - to_absolute(base.table[0], base.paper)[0]
    paper = f"its white is {delta_e76(model.paper, base.paper):.1f} ΔE away, and its black is {_lighter(black)}"
    parts = [Part("paper", _size(at.lab - expected), paper)]

    # Each cause moves colours along two patterns: more ink in the midtones, and more ink throughout.
    more_ink = np.stack([4 * rgb * (1 - rgb), 1 - rgb], axis=2)
    moves = -at.slopes[..., None] * more_ink[:, None]
    causes = {"tone": moves.sum(axis=2)} | {ink: moves[:, :, channel] for channel, ink in enumerate(INKS)}
    while causes:
        amounts = {kind: np.linalg.lstsq(move.reshape(-1, 2), left.ravel())[0] for kind, move in causes.items()}
        kind = min(causes, key=lambda kind: _size(left - causes[kind] @ amounts[kind]))
        change, at_half = causes.pop(kind) @ amounts[kind], amounts[kind] @ [2, 1]
        strength = f"it prints about {abs(at_half):.0%} {'stronger' if at_half > 0 else 'weaker'} in the midtones"
        detail = f"a usual colour is {_lighter(change[:, 0].mean())}" if kind == "tone" else strength
        if _size(left - change) > (1 - _LEAST_SHARE) * _size(left):
            break
        parts.append(Part(kind, _size(change), detail))
        left = left - change
    named = [part for part in parts if part.delta_e >= max(_LEAST_SHARE * whole, _LEAST_PART)]
    return Difference(whole, tuple(sorted(named, key=lambda part: -part.delta_e)))


def _size(differences: Array) -> float:
    return float(np.linalg.norm(differences, axis=1).mean())


def _lighter(change: float) -> str:
    return f"{abs(change):.1f} L* {'lighter' if change > 0 else 'darker'}"
