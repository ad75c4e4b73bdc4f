"""Limited-memory BFGS with a preconditioner (Nocedal & Wright, algorithm 7.4), which scipy's does not take."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lattreg_cli.arrays import Array

_MEMORY = 8
_MAX_HALVINGS = 8


class _Step(NamedTuple):
    move: Array  # the book's s
    gradient_change: Array  # y
    curvature: float  # sᵀy


def descend(
    cost: Callable[[Array], tuple[float, Array]], start: Array, precondition: Callable[[Array], Array], steps: int
) -> Array:
    """Lower `cost`, which returns its value and gradient, for at most `steps` steps. The cost never rises."""
    x = start
    value, gradient = cost(x)
    scale = 1.0  # of the preconditioner; it adapts so that most line searches accept their first step
    history: deque[_Step] = deque(maxlen=_MEMORY)
    for _ in range(steps):
        direction = _two_loop_recursion(gradient, history, precondition, scale)
        for _ in range(_MAX_HALVINGS):
            new_value, new_gradient = cost(x + direction)
            if new_value < value:
                break
            direction /= 2
            scale *= 0.7
        else:
            break
        scale = min(1.0, 1.05 * scale)
        gradient_change = new_gradient - gradient
        curvature = float(np.vdot(direction, gradient_change))
        if curvature > 0:
            history.append(_Step(direction, gradient_change, curvature))
        x = x + direction
        value, gradient = new_value, new_gradient
    return x


def _two_loop_recursion(
    gradient: Array, history: deque[_Step], precondition: Callable[[Array], Array], scale: float
) -> Array:
    """The quasi-Newton step: minus the approximate inverse Hessian times the gradient."""
    direction = -gradient
    alphas = []
    for step in reversed(history):
        alphas.append(np.vdot(step.move, direction) / step.curvature)
        direction -= alphas[-1] * step.gradient_change
    direction = scale * precondition(direction)
    for step, alpha in zip(history, reversed(alphas), strict=True):
        beta = np.vdot(step.gradient_change, direction) / step.curvature
        direction += (alpha - beta) * step.move
    return direction
