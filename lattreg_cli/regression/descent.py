"""Limited-memory BFGS with a preconditioner (Nocedal & Wright, algorithm 7.4), which scipy's does not take."""

from collections import deque
from collections.abc import Callable

import numpy as np

from lattreg_cli.arrays import Array

_MEMORY = 8
_MAX_HALVINGS = 8


def descend(
    cost: Callable[[Array], tuple[float, Array]], start: Array, precondition: Callable[[Array], Array], steps: int
) -> Array:
    """Lower `cost`, which returns its value and gradient, for at most `steps` steps. The cost never rises."""
    x, (value, gradient) = start, cost(start)
    scale = 1.0  # of the preconditioner; it follows the line searches, so that most need one try
    history: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    for _ in range(steps):
        direction, shares = -gradient, []
        for move, change, curvature in reversed(history):
            shares.append(np.vdot(move, direction) / curvature)
            direction -= shares[-1] * change
        direction = scale * precondition(direction)
        for (move, change, curvature), share in zip(history, reversed(shares), strict=True):
            direction += (share - np.vdot(change, direction) / curvature) * move
        for _ in range(_MAX_HALVINGS):
            new_value, new_gradient = cost(x + direction)
            if new_value < value:
                break
            direction /= 2
            scale *= 0.7
        else:
            break
        change, scale = new_gradient - gradient, min(1.0, 1.05 * scale)
        if (curvature := float(np.vdot(direction, change))) > 0:
            history.append((direction, change, curvature))
        x, value, gradient = x + direction, new_value, new_gradient
    return x
