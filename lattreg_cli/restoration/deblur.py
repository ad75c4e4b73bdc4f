"""The regularisation filter for a known blur (slide 15)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from lattreg_cli.regression.sic import Floats
from lattreg_cli.restoration.blur import Blur
from lattreg_cli.restoration.spectrum import Canvas, Shape, frequencies, response, roughness

ALPHAS = 10 ** np.arange(3, -5.1, -0.25)  # the slides' range, strongest first
_ENTRIES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Regularisation:
    """The f that minimises ‖Af - g‖² + α‖∇f‖². Unlike a penalty on ‖f‖², this one leaves tones as they are."""

    blur: Blur
    alpha: float

    def __str__(self) -> str:
        return f"regularisation filter, alpha {self.alpha:.2g}"

    def settings(self) -> dict[str, object]:
        return {"filter": "regularisation", "alpha": self.alpha}

    def prepare(self, shape: Shape) -> Callable[[Floats], Floats]:
        """The filter, for planes of this shape."""
        reach = self.blur.reach
        canvas = Canvas(shape, reach)
        gain = response(self.blur.kernel(), canvas.shape, np.float32)
        cost = self.alpha * roughness(canvas.shape, np.float32)
        total = gain**2 + cost
        gain /= total
        cost /= total  # the minimum above is Σ cost · g²
        sides = [
            (axis, Margins(np.moveaxis(cost, axis, 1), canvas.margins[axis]))
            for axis in (1, 0)
            if sum(canvas.margins[axis]) and reach[axis]
        ]

        def deblur(plane: Floats) -> Floats:
            coefficients = canvas.transform(plane)
            # The margins of the two axes share their corners, so with both, each is solved twice.
            for _ in range(len(sides)):
                for axis, margins in sides:
                    margins.solve(np.moveaxis(coefficients, axis, 1))
            coefficients *= gain
            return canvas.invert(coefficients)

        return deblur


class Margins:
    """The unseen pixels to the left and right of a blurred image, on a canvas whose coefficients G cost Σ cost · G².

    Blur carried light in from beyond the frame, so a mirrored or wrapped margin contradicts the pixels beside it, and
    deblurring spreads the contradiction as ringing. Instead the margins are unknowns, set to what costs the filter
    least. Each frequency along a border is a small system of its own.
    """

    def __init__(self, cost: Floats, widths: tuple[int, int]) -> None:
        count = cost.shape[1]
        columns = np.r_[: widths[0], count - widths[1] : count]
        impulses = np.zeros((len(columns), count), dtype=np.float32)
        impulses[np.arange(len(columns)), columns] = 1
        self.basis = fft.dct(impulses, norm="ortho")
        # A product of two cosines is a sum of two, so each system is Toeplitz plus Hankel in a few lags.
        pairs = np.stack([np.abs(columns[:, None] - columns), columns[:, None] + columns + 1])
        lags, index = np.unique(pairs, return_inverse=True)
        self.index: NDArray[np.intp] = index.reshape(pairs.shape)
        waves = np.cos(np.outer(frequencies(count), lags)) / count
        waves[0] /= 2
        self.by_lag = np.vstack([rows @ waves for rows in np.array_split(cost, 1 + cost.size // _ENTRIES_AT_ONCE)])
        self.cost = cost

    def solve(self, coefficients: Floats) -> None:
        """Change the margins' pixels, in place, to those of least cost."""
        step = max(1, _ENTRIES_AT_ONCE // max(self.index.size, self.basis.shape[1]))
        for start in range(0, len(coefficients), step):
            rows = slice(start, start + step)
            slope = (self.cost[rows] * coefficients[rows]) @ self.basis.T
            systems = self.by_lag[rows][:, self.index[0]] + self.by_lag[rows][:, self.index[1]]
            np.einsum("kii->ki", systems)[:] *= 1 + 1e-6  # keeps single-precision rounding from growing
            change = np.linalg.solve(systems, slope[..., None])[..., 0]
            coefficients[rows] -= change.astype(np.float32) @ self.basis
