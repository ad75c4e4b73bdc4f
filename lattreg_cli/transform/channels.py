"""Converting the colours of a block of pixels, while its alpha and other channels pass through."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.pixels import (
    WARNING_COLOUR,
    PixelFunction,
    Pixels,
    Tabulated,
    full_scale,
    out_of_gamut,
    rescale,
    to_printer,
    to_proof,
)

_ABOVE_WHITE = 1.01
_GLARE = 8.0  # three stops over white. A picture mostly above it is on another scale, such as 0-255.
_MOST_PIXELS = 2**21  # a larger block, such as a huge tile, is done in halves to keep the temporaries small


@dataclass
class Tally:
    """What was seen in a picture's pixels. Several threads append, one number for each block."""

    pixels: int
    out_of_gamut: list[int] = field(default_factory=list)
    above_white: list[int] = field(default_factory=list)
    glaring: list[int] = field(default_factory=list)


class Converters:
    """Everything that one conversion needs, each part prepared on first use. One thread at a time may ask."""

    def __init__(self, conversion: Conversion, proof: bool, paper_colour: bool, gamut_warning: bool) -> None:
        self.conversion, self._space = conversion, conversion.source.colour_space
        self._general = cache(partial(to_proof, conversion, paper_colour) if proof else partial(to_printer, conversion))
        has_table = self._space == "RGB " and conversion.is_plain and not proof
        self._tabulated = Tabulated(conversion) if has_table else None
        self._find_unprintable = out_of_gamut(conversion) if proof and gamut_warning else None

    def for_picture(self, pixels: int, is_8_bit: bool) -> "BlockConverter":
        """`is_8_bit` is whether the colours go from 8 bits straight to 8 bits."""
        quick = self._tabulated.for_picture(pixels) if self._tabulated and is_8_bit else None
        return BlockConverter(self._space, quick or self._general(), self._find_unprintable)


class BlockConverter:
    def __init__(self, space: str, transform: PixelFunction, find_unprintable: Callable[[Pixels], Pixels] | None):
        self._space, self._transform, self._find_unprintable = space, transform, find_unprintable

    def __call__(self, block: Pixels, colours: int, factor: int | None, dtype: np.dtype[Any], tally: Tally) -> Pixels:
        """The first `colours` channels are converted. `factor` is the channel that they are premultiplied by."""
        if len(block) > 1 and block[..., 0].size > _MOST_PIXELS:
            return np.concatenate([self(half, colours, factor, dtype, tally) for half in np.array_split(block, 2)])
        values, extras = block[..., :colours], block[..., colours:]
        if block.dtype.kind == "f":
            self._check_floats(values, tally)
        if factor is None:
            result = self._converted(values, dtype, tally)
        else:
            alpha = rescale(block[..., [factor]], np.float32)
            result = rescale(self._converted(self._straight(values, alpha), alpha.dtype, tally) * alpha, dtype)
        return _joined(result, rescale(extras, dtype)) if extras.size else result

    def _converted(self, values: Pixels, dtype: np.dtype[Any], tally: Tally) -> Pixels:
        if values.shape[-1] == 1 and self._space == "RGB ":
            values = np.repeat(values, 3, axis=-1)
        result = self._transform(values, dtype)
        if self._find_unprintable:
            unprintable = self._find_unprintable(values)
            result[unprintable] = rescale(np.array(WARNING_COLOUR), dtype)
            tally.out_of_gamut.append(int(unprintable.sum()))
        return result

    def _check_floats(self, values: Pixels, tally: Tally) -> None:
        lowest, highest = values.min(), values.max()
        if not np.isfinite([lowest, highest]).all():
            raise InputError("has pixels that are not numbers (NaN or infinity); repair them where it was made")
        if self._space != "Lab " and highest > _ABOVE_WHITE:
            tally.above_white.append(int((values > _ABOVE_WHITE).any(axis=-1).sum()))
            tally.glaring.append(int((values > _GLARE).all(axis=-1).sum()))
            if sum(tally.glaring) > tally.pixels / 2:
                raise InputError("has most pixels far above 1.0, a float image's white; scale it, or use 16 bits")

    def _straight(self, values: Pixels, alpha: Pixels) -> Pixels:
        if self._space == "Lab ":
            raise InputError("is Lab with premultiplied alpha, which has no agreed meaning; use straight alpha")
        straight = np.divide(rescale(values, np.float32), alpha, out=np.zeros(values.shape, "f4"), where=alpha > 0)
        return straight if full_scale(values.dtype) == 1 else straight.clip(0, 1)


def _joined(colours: Pixels, extras: Pixels) -> Pixels:
    """np.concatenate, which is several times slower on so short an axis."""
    joined = np.empty((*colours.shape[:-1], 3 + extras.shape[-1]), colours.dtype)
    for index, channel in enumerate([*np.moveaxis(colours, -1, 0), *np.moveaxis(extras, -1, 0)]):
        joined[..., index] = channel
    return joined
