"""CMYK through both profiles' own tables, step for step as LittleCMS goes, at several times its speed.

A device link would be simpler, but in four dimensions one that is fine enough takes too long to sample.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lattreg_cli.arrays import Array
from lattreg_cli.colour import lift_black
from lattreg_cli.errors import InputError
from lattreg_cli.icc.lut import Lut16, decode_lab, decode_lut16, encode_lab
from lattreg_cli.transform.cms import INTENTS
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.engine import Affine, Chain, Curves, curves, lattice

MAX_ERROR = 0.03  # ΔE76 at the 99th percentile. What remains is LittleCMS's rounding to 16 bits between steps.
_CHECK_COLOURS, _FIT_COLOURS, _FIT_STEPS = 1024, 128, 8
_FIT_PROBE = 0.1  # the step in L* over which slopes are measured
_MAX_GRID = 32  # four tiles of it a side are within OpenColorIO's limit
_LIGHTNESS = np.linspace(-90, 200, 8192)  # spans X, Y and Z, each as an L*, for every Lab that a table can hold


class CmykSteps:
    """The press's table, black point compensation, and the printer's table. The pixels are uint8 or uint16."""

    def __init__(self, press: Lut16, printer: Lut16, keeps_white: bool) -> None:
        # LittleCMS blends two slices of cyan, each interpolated in tetrahedra. They are tiled into one lattice.
        grid = len(press.nodes)
        side = int(np.ceil(np.cbrt(grid)))
        corners = grid * np.stack(np.unravel_index(np.arange(grid), (side,) * 3), axis=-1)
        tiled = np.zeros((side * grid,) * 3 + (3,), np.float32)
        for (x, y, z), nodes in zip(corners, press.nodes, strict=True):
            tiled[x : x + grid, y : y + grid, z : z + grid] = nodes
        self._slices, self._corners = Chain(lattice(tiled)), (corners / (len(tiled) - 1)).astype(np.float32)
        # For each level of each ink, its place: cyan's among the slices, and the others' within a tile.
        levels, knots = np.linspace(0, 1, 2**16), np.linspace(0, 1, len(press.input_curves))
        places = np.array([np.interp(levels, knots, curve) for curve in press.input_curves.T], np.float32) * (grid - 1)
        places[1:] /= len(tiled) - 1
        self._places = {1: places[:, ::257].copy(), 2: places}  # by the bytes in a sample
        self._to_lab, self._keeps_white = curves(press.output_curves), keeps_white
        self._to_rgb = (
            curves(printer.input_curves),
            lattice(printer.nodes, trilinear=True),
            curves(printer.output_curves),
        )
        self._rest = Chain(self._to_lab, *self._to_rgb)

    def __call__(self, inks: NDArray[Any], dtype: DTypeLike = np.float32) -> NDArray[Any]:
        flat = np.ascontiguousarray(inks).reshape(-1, 4)
        result = self._rest(self._from_press(flat), dtype)
        if self._keeps_white:
            is_blank = flat.view(f"u{4 * flat.itemsize}")[:, 0] == 0
            result[is_blank] = 1 if result.dtype.kind == "f" else np.iinfo(result.dtype).max
        return result.reshape(*inks.shape[:-1], 3)

    def _from_press(self, inks: NDArray[Any]) -> NDArray[np.float32]:
        """Encoded Lab, blended between the slices of cyan on either side of each colour."""
        cyan, *others = (table.take(ink) for table, ink in zip(self._places[inks.itemsize], inks.T, strict=True))
        lower = np.minimum(cyan.astype(np.intp), len(self._corners) - 2)
        within = np.stack(others, axis=-1)
        below, above = (self._slices(within + self._corners.take(tile, axis=0)) for tile in (lower, lower + 1))
        return below + (above - below) * np.repeat((cyan - lower).astype(np.float32), 3).reshape(-1, 3)

    def fit_black(self, inks: NDArray[np.uint16], wanted: Array) -> None:
        """Finds how far LittleCMS lifts black, which it does not tell, from the printer RGB that it gave."""
        lab = decode_lab(Chain(self._to_lab)(self._from_press(inks)))
        to_rgb = Chain(*self._to_rgb)

        def sent(black: float) -> NDArray[np.float32]:
            return to_rgb(encode_lab(lift_black(lab, 0, black)).astype(np.float32))

        black = 0.0
        for _ in range(_FIT_STEPS):  # Gauss-Newton
            rgb = sent(black)
            change = sent(black + _FIT_PROBE) - rgb
            black += _FIT_PROBE * np.vdot(change, wanted - rgb) / max(np.vdot(change, change), 1e-12)
        self._rest = Chain(self._to_lab, *_lifting_steps(black), *self._to_rgb)


def _lifting_steps(black: float) -> tuple[Affine, Curves | None, Affine]:
    """Lifts black to this L* in encoded Lab. That acts on X, Y and Z apart, so it is curves between two matrices."""
    lab_to_lightnesses = np.array([[1, 116 / 500, 0], [1, 0, 0], [1, 0, -116 / 200]])  # X, Y and Z, each as an L*
    start, span = _LIGHTNESS[0], np.ptp(_LIGHTNESS)
    origin = decode_lab(np.zeros(3))
    matrix = np.eye(4)
    matrix[:3, :3] = lab_to_lightnesses * (decode_lab(np.ones(3)) - origin) / span
    matrix[:3, 3] = (lab_to_lightnesses @ origin - start) / span
    lifted = lift_black(np.outer(_LIGHTNESS, [1, 0, 0]), 0, black)[:, [0, 0, 0]]
    return Affine(matrix), curves((lifted - start) / span), Affine(np.linalg.inv(matrix).astype(float))


def cmyk_steps(conversion: Conversion) -> CmykSteps | None:
    """None unless both tables are lut16, and the result is measured to be LittleCMS's."""
    source, printer, table = conversion.source, conversion.printer, INTENTS[conversion.intent]
    try:
        press = decode_lut16(source.tags.get(f"A2B{table}", b""), source.name)
        inverse = decode_lut16(printer.tags.get(f"B2A{table}", b""), printer.name)
    except InputError:
        return None
    if press.nodes.shape[4:] != (3,) or inverse.nodes.shape[3:] != (3,) or len(press.nodes) > _MAX_GRID:
        return None
    steps = CmykSteps(press, inverse, conversion.keeps_white)
    inks = np.rint(65535 * quasi_random_inks(_CHECK_COLOURS)).astype(np.uint16)
    exact = conversion.exact(inks / 655.35)
    steps.fit_black(inks[:_FIT_COLOURS], exact[:_FIT_COLOURS])
    errors = np.sort(conversion.printed_difference(steps(inks), exact))
    return steps if errors[len(errors) * 99 // 100] <= MAX_ERROR else None


def quasi_random_inks(count: int) -> Array:
    return np.outer(np.arange(1.0, count + 1), np.sqrt([2, 3, 5, 7])) % 1
