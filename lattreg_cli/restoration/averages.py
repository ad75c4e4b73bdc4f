"""Moving averages for noise (slides 10 and 11), and the choice among them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lattreg_cli.regression.sic import Floats, filter_sic
from lattreg_cli.restoration.spectrum import Canvas, Shape, response

PATTERNS = ("rhombus", "pyramid", "gauss")
MAX_WINDOW = 5


@dataclass(frozen=True)
class MovingAverage:
    weights: str
    window: int  # the slides' W: the kernel is 2W + 1 pixels a side, so 0 changes nothing

    def __str__(self) -> str:
        return f"moving average, {self.weights} weights, window {self.window}"

    def settings(self) -> dict[str, object]:
        return {"filter": "moving-average", "weights": self.weights, "window": self.window}

    def kernel(self) -> Floats:
        i, j = np.abs(np.mgrid[-self.window : self.window + 1, -self.window : self.window + 1])
        if self.weights == "rhombus":
            kernel = np.maximum(self.window + 1 - i - j, 0)
        elif self.weights == "pyramid":
            kernel = self.window + 1 - np.maximum(i, j)
        else:  # a standard deviation of W / 2
            kernel = np.exp(-2 * (i**2 + j**2) / max(self.window, 1) ** 2)
        return kernel / kernel.sum()

    def prepare(self, shape: Shape) -> Callable[[Floats], Floats]:
        """The filter, for planes of this shape."""
        canvas = Canvas(shape, (self.window, self.window))
        gain = response(self.kernel(), canvas.shape, np.float32)
        return lambda plane: canvas.invert(canvas.transform(plane) * gain)


AVERAGES = tuple(MovingAverage(weights, window) for window in range(MAX_WINDOW + 1) for weights in PATTERNS)


def choose_average(power: Floats, variance: float) -> MovingAverage:
    return min(AVERAGES, key=lambda average: filter_sic(power, response(average.kernel(), power.shape), 1.0, variance))
