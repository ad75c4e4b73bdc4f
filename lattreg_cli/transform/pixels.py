"""A conversion made ready for an image's colour channels, in the quickest form that is accurate."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lattreg_cli.arrays import Array
from lattreg_cli.transform.colour_table import GrowingTable, complete_table, look_up
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.disk_cache import Buffer, is_remembered, remembered
from lattreg_cli.transform.link import Link, cached_link, identity, input_curve, sample

Pixels = NDArray[Any]  # (rows, columns, channels), in native byte order: uint8, uint16, or floats with white at 1

GAMUT_TOLERANCE = 2.0  # ΔE76; about the least that is seen in a picture
WARNING_COLOUR = (1.0, 0.0, 1.0)  # no printer reaches sRGB's magenta, so a proof never holds it
TABLE_PIXELS = 6_000_000  # for a smaller picture, checking the stored table takes longer than running the link
_SHORTFALL_RANGE = 200.0  # ΔE76; a link holds values from 0 to 1, so distances are divided by this


class PixelFunction(Protocol):
    def __call__(self, pixels: Pixels, dtype: DTypeLike, /) -> Pixels: ...


def full_scale(dtype: DTypeLike) -> int:
    """The value of white."""
    return 256 ** np.dtype(dtype).itemsize - 1 if np.dtype(dtype).kind == "u" else 1


def rescale(pixels: Pixels, dtype: DTypeLike) -> Pixels:
    """The same values at another depth, rounded."""
    if pixels.dtype == dtype:
        return pixels
    unit = pixels.astype(np.promote_types(pixels.dtype, np.float32)) / full_scale(pixels.dtype)
    if np.dtype(dtype).kind == "f":
        return unit.astype(dtype, copy=False)
    return np.rint(unit.clip(0, 1) * full_scale(dtype)).astype(dtype)


def to_printer(conversion: Conversion) -> PixelFunction:
    """Source pixels to printer RGB."""
    space = conversion.source.colour_space
    if conversion.is_done:
        return rescale
    if space == "CMYK" and conversion.is_plain:
        from lattreg_cli.transform.cmyk import cmyk_steps  # imports OpenColorIO

        if steps := cmyk_steps(conversion):
            return _with_table(
                lambda inks, dtype: _in_any_type(steps, rescale(inks, "u1" if inks.itemsize == 1 else "u2"), dtype)
            )
    return _quickest(conversion.exact, space, cached_link(conversion) if space == "RGB " else None)


class Tabulated:
    """Conversions from 8-bit RGB to 8 bits, by a table of all colours, which is kept from run to run.

    Filling it takes as long as converting 24 megapixels, so it waits for the second large picture, in any run.
    """

    def __init__(self, conversion: Conversion) -> None:
        self._conversion, self._has_recurred = conversion, is_remembered(b"link", *identity(conversion))

    def for_picture(self, pixels: int) -> PixelFunction | None:
        """None where the link is the quicker."""
        if pixels < TABLE_PIXELS:
            return None
        has_recurred, self._has_recurred = self._has_recurred, True
        if not has_recurred or not len(self._table):
            return None
        return lambda block, _: look_up(self._table, block)

    @cached_property
    def _table(self) -> Pixels:
        def filled() -> Buffer:
            link = cached_link(self._conversion)
            return complete_table(partial(link, dtype=np.uint8)).data.cast("B") if link else b""

        return np.frombuffer(remembered(filled, b"table", *identity(self._conversion)), "<u4")


def to_proof(conversion: Conversion, paper_colour: bool) -> PixelFunction:
    """Source pixels to the sRGB that looks like their print, by way of the very printer RGB that would be sent."""
    viewing = replace(conversion, intent="absolute") if paper_colour else conversion
    printed = to_printer(conversion)
    appearance = _quickest(viewing.appearance, "RGB ", sample(viewing.appearance))
    return lambda pixels, dtype: appearance(printed(pixels, np.uint16), dtype)


def out_of_gamut(conversion: Conversion) -> Callable[[Pixels], NDArray[np.bool_]]:
    """Which source pixels the printer cannot match."""

    def shortfall(values: Array) -> Array:
        return np.repeat(conversion.shortfall(values)[..., None] / _SHORTFALL_RANGE, 3, axis=-1)

    space = conversion.source.colour_space
    link = sample(shortfall, curve=input_curve(conversion.source)) if space == "RGB " else None
    measure = _quickest(shortfall, space, link)
    return lambda pixels: measure(pixels, np.float32)[..., 0] > GAMUT_TOLERANCE / _SHORTFALL_RANGE


def _quickest(function: Callable[[Array], Array], space: str, link: Link | None) -> PixelFunction:
    """The function on pixels: through its link if it has one, or else a table of grays or of the colours met so far."""

    def exact(pixels: Pixels, dtype: DTypeLike) -> Pixels:
        if pixels.dtype.kind == "f":
            return rescale(function(colour_values(pixels, space)), dtype)
        colours, places = _distinct(pixels)
        return rescale(function(colour_values(colours, space)), dtype).take(places, axis=0)

    if link is not None:
        return partial(_through_link, link, exact)
    if space != "GRAY":
        return _with_table(exact)
    levels = function(np.linspace(0, 1, 2**16)[:, None])
    tables = {np.dtype(dtype): rescale(levels, dtype) for dtype in ("u1", "u2", "f2", "f4", "f8")}
    return lambda pixels, dtype: tables[np.dtype(dtype)].take(rescale(pixels[..., 0], np.uint16), axis=0)


def _in_any_type(chain: PixelFunction, pixels: Pixels, dtype: DTypeLike) -> Pixels:
    """OpenColorIO gives floats of only one size."""
    return chain(pixels, np.float32 if np.dtype(dtype).kind == "f" else dtype).astype(dtype, copy=False)


def _through_link(link: Link, exact: PixelFunction, pixels: Pixels, dtype: DTypeLike) -> Pixels:
    if pixels.dtype.kind == "f":
        pixels = pixels.astype(np.float32, copy=False)
    result = _in_any_type(link, pixels, dtype)
    if pixels.dtype.kind == "f" and (pixels.min() < 0 or pixels.max() > 1):
        # Beyond the lattice, but real colours all the same, and some of them printable.
        outside = ((pixels < 0) | (pixels > 1)).any(axis=-1)
        result[outside] = exact(pixels[outside], dtype)
    return result


def _with_table(function: PixelFunction) -> PixelFunction:
    """The same function, which converts each 8-bit colour only once."""
    tables: dict[np.dtype[Any], GrowingTable] = {}

    def looked_up(pixels: Pixels, dtype: DTypeLike) -> Pixels:
        dtype = np.dtype(dtype)
        if pixels.dtype != np.uint8 or dtype.kind == "f":
            return function(pixels, dtype)
        if dtype not in tables:
            tables.setdefault(dtype, GrowingTable(lambda colours: function(colours, dtype), dtype))
        return tables[dtype](pixels)

    return looked_up


def _packed(pixels: Pixels) -> Pixels:
    """One whole number for each pixel."""
    padded = np.zeros((*pixels.shape[:-1], 4), pixels.dtype)
    for channel in range(pixels.shape[-1]):
        padded[..., channel] = pixels[..., channel]
    return padded.view(f"u{4 * pixels.itemsize}").ravel()


def _distinct(pixels: Pixels) -> tuple[Pixels, NDArray[np.intp]]:
    """The different colours, and each pixel's index among them. Sorting costs a tenth of converting."""
    keys, places = np.unique(_packed(pixels), return_inverse=True)
    return keys.view(pixels.dtype).reshape(-1, 4)[:, : pixels.shape[-1]], places.reshape(pixels.shape[:-1])


def colour_values(pixels: Pixels, space: str) -> Array:
    """Pixels in the units of `cms.convert`."""
    white = full_scale(pixels.dtype)
    if space == "CMYK":
        return (pixels.astype(float) * (100 / white)).clip(0, 100)
    if space == "Lab " and pixels.dtype.kind == "u":
        opponent_step = 256 / (white + 1)  # integer a* and b* are offset by half their range
        return pixels * np.array([100 / white, opponent_step, opponent_step]) - [0, 128, 128]
    return pixels.astype(float) / white
