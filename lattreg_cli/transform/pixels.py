"""A conversion made ready for an image's colour channels, in the quickest form that is accurate."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lattreg_cli.arrays import Array
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.link import Link, accurate_link, input_curve, sample

Pixels = NDArray[Any]  # (rows, columns, channels), in native byte order: uint8, uint16, or floats with white at 1

GAMUT_TOLERANCE = 2.0  # ΔE76; about the least that is seen in a picture
WARNING_COLOR = (1.0, 0.0, 1.0)  # no printer reaches sRGB's magenta, so a proof never holds it
_SHORTFALL_RANGE = 200.0
_SLOT_BITS = 21  # several slots for each colour of an 8-bit photograph
_GOLDEN = np.uint32(2654435769)  # 2³² / φ, Knuth's multiplicative hash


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
    space = conversion.source.color_space
    return _quickest(conversion.exact, space, accurate_link(conversion) if space == "RGB " else None)


class Proof:
    """Source pixels to the sRGB that looks like their print, by way of the very printer RGB that would be sent."""

    def __init__(self, conversion: Conversion) -> None:
        self._to_printer = to_printer(conversion)
        self._appearance = _quickest(conversion.appearance, "RGB ", sample(conversion.appearance))

    def __call__(self, pixels: Pixels, dtype: DTypeLike) -> Pixels:
        return self._appearance(self._to_printer(pixels, np.uint16), dtype)


def out_of_gamut(conversion: Conversion) -> Callable[[Pixels], NDArray[np.bool_]]:
    """Which source pixels the printer cannot match."""

    def shortfall(values: Array) -> Array:
        return np.repeat(conversion.shortfall(values)[..., None] / _SHORTFALL_RANGE, 3, axis=-1)

    space = conversion.source.color_space
    link = sample(shortfall, curve=input_curve(conversion.source)) if space == "RGB " else None
    measure = _quickest(shortfall, space, link)
    return lambda pixels: measure(pixels, np.float32)[..., 0] > GAMUT_TOLERANCE / _SHORTFALL_RANGE


def _quickest(function: Callable[[Array], Array], space: str, link: Link | None) -> PixelFunction:
    def exact(pixels: Pixels, dtype: DTypeLike) -> Pixels:
        if pixels.dtype.kind == "f":
            return rescale(function(color_values(pixels, space)), dtype)
        colors, places = _distinct(pixels)
        return rescale(function(color_values(colors, space)), dtype).take(places, axis=0)

    if link is not None:
        return partial(_through_link, link, exact)
    if space != "GRAY":
        return _Remembered(exact)
    levels = function(np.linspace(0, 1, 2**16)[:, None])
    tables = {np.dtype(dtype): rescale(levels, dtype) for dtype in ("u1", "u2", "f2", "f4", "f8")}
    return lambda pixels, dtype: tables[np.dtype(dtype)].take(rescale(pixels[..., 0], np.uint16), axis=0)


def _through_link(link: Link, exact: PixelFunction, pixels: Pixels, dtype: DTypeLike) -> Pixels:
    if pixels.dtype.kind == "f":
        pixels = pixels.astype(np.float32, copy=False)
    result = link(pixels, np.float32).astype(dtype, copy=False) if np.dtype(dtype).kind == "f" else link(pixels, dtype)
    if pixels.dtype.kind == "f" and (pixels.min() < 0 or pixels.max() > 1):
        # Beyond the lattice, but real colours all the same, and some of them printable.
        outside = ((pixels < 0) | (pixels > 1)).any(axis=-1)
        result[outside] = exact(pixels[outside], dtype)
    return result


class _Remembered:
    """An exact function that keeps its results for 8-bit colours, which recur from block to block."""

    def __init__(self, exact: PixelFunction) -> None:
        self._exact, self._lock = exact, threading.Lock()
        self._tables: dict[np.dtype[Any], tuple[Pixels, Pixels]] = {}  # by result type: each slot's colour and result

    def __call__(self, pixels: Pixels, dtype: DTypeLike) -> Pixels:
        if pixels.dtype != np.uint8:
            return self._exact(pixels, dtype)
        keys = _packed(pixels)
        slots = (keys * _GOLDEN >> (32 - _SLOT_BITS)).astype(np.intp)
        with self._lock:
            if np.dtype(dtype) not in self._tables:
                empty = np.zeros(2**_SLOT_BITS, np.uint32)
                empty[0] = 1  # no slot starts with a colour that belongs in it
                self._tables[np.dtype(dtype)] = empty, np.zeros((len(empty), 3), dtype)
            colors, results = self._tables[np.dtype(dtype)]
            new, result = np.flatnonzero(colors.take(slots) != keys), results.take(slots, axis=0)
        if len(new):
            result[new] = self._exact(pixels.reshape(len(keys), -1)[new], dtype)
            with self._lock:
                colors[slots[new]] = keys[new]
                kept = new[colors[slots[new]] == keys[new]]  # of colours that share a slot, the one that got it
                results[slots[kept]] = result[kept]
        return result.reshape(*pixels.shape[:-1], 3)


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


def color_values(pixels: Pixels, space: str) -> Array:
    """Pixels in the units of `cms.convert`."""
    white = full_scale(pixels.dtype)
    if space == "CMYK":
        return (pixels.astype(float) * (100 / white)).clip(0, 100)
    if space == "Lab " and pixels.dtype.kind == "u":
        return pixels * np.array([100.0, 256.0, 256.0]) / [white, white + 1, white + 1] - [0, 128, 128]
    return pixels.astype(float) / white
