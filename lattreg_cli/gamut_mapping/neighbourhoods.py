"""What a fit knows of a picture: small groups of pixels that lie close together, and so show its local contrasts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array


@dataclass(frozen=True)
class Neighbourhoods:
    lab: Array  # (pixels, n, 3), relative Lab
    weights: Array  # (n,)

    def weighing(self, total: float) -> "Neighbourhoods":
        """The same, with weights that add up to this total."""
        return Neighbourhoods(self.lab, self.weights * (total / self.weights.sum()))


def joined(parts: Sequence[Neighbourhoods]) -> Neighbourhoods:
    lab = np.concatenate([part.lab for part in parts], axis=1)
    return Neighbourhoods(lab, np.concatenate([part.weights for part in parts]))
