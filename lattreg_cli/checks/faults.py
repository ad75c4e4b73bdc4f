"""The table of faults: every way in which the checks know that a print's colours can move together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from lattreg_cli.arrays import Array, Printer
from lattreg_cli.colour import D50, lab_to_xyz, xyz_to_lab

Ink = Literal["cyan", "magenta", "yellow"]
Source = Literal[Ink, "tone", "paper", "other"]
INKS: tuple[Ink, ...] = ("cyan", "magenta", "yellow")  # what R, G and B hold back


@dataclass(frozen=True, eq=False)
class Fault:
    source: Source  # the part of the printing process that it is blamed on
    acts_on: Literal["rgb", "lab"]
    effect: Callable[[Array, float], Array]  # changes (n, 3) values by an amount, where 0 changes nothing
    amounts: tuple[float, ...]  # a slight amount, then any grave ones that move colours in another direction


def _ink_loss(inks: Array, rgb: Array, amount: float) -> Array:
    return rgb + amount * inks * (1 - rgb)


def _dot_gain(inks: Array, rgb: Array, amount: float) -> Array:
    """Half an ink covers `amount` more of the paper."""
    return rgb - 4 * amount * inks * rgb * (1 - rgb)


def _light_loss(channels: Array, lab: Array, amount: float) -> Array:
    """Darker or tinted paper, or a lifted instrument."""
    return xyz_to_lab(lab_to_xyz(lab) * (1 - amount * channels))


def _flare(lab: Array, amount: float) -> Array:
    """A matte surface, or light from the room."""
    return xyz_to_lab(lab_to_xyz(lab) * (1 - amount) + amount * D50)


def _tint(axis: Array, lab: Array, amount: float) -> Array:
    """A shift that grows with the amount of ink, as on a print that is still wet."""
    return lab + amount * axis * (1 - lab[:, :1] / 100)


def _dullness(lab: Array, amount: float) -> Array:
    return lab * [1, 1 - amount, 1 - amount]


_EACH, _ALL = np.eye(3), np.ones(3)
INK_LOSSES = tuple(Fault(ink, "rgb", partial(_ink_loss, _EACH[k]), (0.1, 0.5, 1)) for k, ink in enumerate(INKS))
SHARED_LOSS = Fault("tone", "rgb", partial(_ink_loss, _ALL), (0.1,))
SHARED_GAIN = Fault("tone", "rgb", partial(_dot_gain, _ALL), (0.03,))
FLARE = Fault("paper", "lab", _flare, (0.005, 0.04))
FAULTS = (
    *INK_LOSSES,
    *(Fault(ink, "rgb", partial(_dot_gain, _EACH[k]), (0.03,)) for k, ink in enumerate(INKS)),
    SHARED_LOSS,
    SHARED_GAIN,
    Fault("paper", "lab", partial(_light_loss, _ALL), (0.05, 0.5)),
    Fault("paper", "lab", partial(_light_loss, _EACH[0]), (0.02,)),
    Fault("paper", "lab", partial(_light_loss, _EACH[2]), (0.05,)),
    FLARE,
    *(Fault("other", "lab", partial(_tint, axis), (2,)) for axis in _EACH),
    Fault("other", "lab", _dullness, (0.05,)),
)


def inked_with(rgb: Array, amounts: dict[Fault, float]) -> Array:
    """The RGB at which a sound printer lays down as much ink as one with these faults does at `rgb`."""
    for fault, amount in amounts.items():
        if fault.acts_on == "rgb":
            rgb = fault.effect(rgb, amount)
    return rgb


def printed_with(printer: Printer, rgb: Array, amounts: dict[Fault, float]) -> Array:
    """The Lab that a printer gives with these amounts of these faults."""
    inked = inked_with(rgb, amounts)
    inside = inked.clip(0, 1)
    lab = printer(inside)
    if (inked != inside).any():  # more than full ink: carry the printer's slope on past the cube's face
        lab = 2 * lab - printer((2 * inside - inked).clip(0, 1))
    for fault, amount in amounts.items():
        if fault.acts_on == "lab":
            lab = fault.effect(lab, amount)
    return lab


def signatures(printer: Printer, rgb: Array, faults: Sequence[Fault], grave: bool = True) -> Array:
    """(n, 3, k): how each patch's Lab moves under each amount of each fault, scaled to a root mean square ΔE of 1."""
    lab = printer(rgb)
    faulty = [
        fault.effect(lab, amount) if fault.acts_on == "lab" else printer(fault.effect(rgb, amount))
        for fault in faults
        for amount in (fault.amounts if grave else fault.amounts[:1])
    ]
    moves = np.stack(faulty, axis=2) - lab[:, :, None]
    return moves / rms_delta_e(moves)


def rms_delta_e(moves: Array) -> Array:
    """(k,): the size of each of (n, 3, k) changes of Lab. It is never quite 0, so that it can divide."""
    return np.sqrt((moves**2).sum(axis=1).mean(axis=0) + 1e-6)
