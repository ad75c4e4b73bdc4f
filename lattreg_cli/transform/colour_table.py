"""Tables of results for 8-bit colours. Looking a colour up is several times faster than converting it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from lattreg_cli.parallel import in_order

EightBit = NDArray[np.uint8]
Function = Callable[[EightBit], NDArray[Any]]  # (n, channels) colours to (n, 3) results

_RGB_BITS = np.uint32(0xFFFFFF)
_SLOT_BITS = 24
_SCATTER = np.uint32(0x9E3779)  # 2²⁴ / φ, which keeps the same CMY under different blacks far apart
_PIECE = 2**16  # pixels whose temporaries stay in a core's cache


def complete_table(function: Function) -> NDArray[np.uint32]:
    """The 8-bit result for each of the 2²⁴ RGB colours, as words with red in the lowest byte."""
    table = np.empty(2**24, "<u4")

    def fill(start: int) -> None:
        colours = np.empty(3 * _PIECE + 1, np.uint8)
        _overlapping(colours)[:] = np.arange(start, start + _PIECE, dtype="<u4")
        table[start : start + _PIECE] = _words(function(colours[:-1].reshape(-1, 256, 3)))

    list(in_order(partial(fill, start) for start in range(0, len(table), _PIECE)))
    return table


def look_up(table: NDArray[np.uint32], pixels: EightBit) -> EightBit:
    keys = _words(pixels)
    result = np.empty(3 * len(keys) + 1, np.uint8)
    _overlapping(result)[:] = table.take(np.bitwise_and(keys, _RGB_BITS, out=keys), mode="wrap")
    return result[:-1].reshape(pixels.shape)


class GrowingTable:
    """For a slow function, or for CMYK's 2³² colours: filled as colours turn up, which share 2²⁴ slots.

    An entry is one machine word, holding the result and the colour's black, so threads need no lock.
    """

    def __init__(self, function: Function, dtype: np.dtype[Any]) -> None:
        self._function, self._dtype = function, dtype.newbyteorder("<")
        self._entries = np.zeros(2**_SLOT_BITS, f"<u{4 * dtype.itemsize}")  # takes memory only where it is filled

    def __call__(self, pixels: EightBit) -> NDArray[Any]:
        channels = pixels.shape[-1]
        keys = _words(pixels) if channels == 4 else _words(pixels) | ~_RGB_BITS
        result = np.empty(3 * len(keys) + 1, self._dtype)
        missed = np.concatenate(list(self._misses(keys, _overlapping(result))))
        if len(missed):
            colours = keys.take(missed).view(np.uint8).reshape(-1, 4)
            entries = np.empty((len(missed), 4), self._dtype)
            entries[:, :3], entries[:, 3] = self._function(colours[:, :channels]), colours[:, 3]
            self._entries[_slots(colours.view("<u4"))] = entries.view(self._entries.dtype)
            triples = f"V{3 * self._dtype.itemsize}"
            result[:-1].view(triples)[missed] = entries[:, :3].view(triples)[:, 0]
        return result[:-1].reshape(*pixels.shape[:-1], 3)

    def _misses(self, keys: NDArray[np.uint32], found: NDArray[Any]) -> Iterator[NDArray[np.intp]]:
        """Copies each key's entry to `found`, and yields the places where that is empty or is another colour's."""
        for start in range(0, len(keys), _PIECE):
            piece = keys[start : start + _PIECE]
            found[start : start + _PIECE] = entries = self._entries.take(_slots(piece), mode="wrap")
            stored_black = entries >> (24 * self._dtype.itemsize)  # what follows the three results
            yield start + np.flatnonzero((stored_black != piece >> 24) | (entries == 0))


def _slots(keys: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return (keys ^ (keys >> 24) * _SCATTER) & np.uint32(2**_SLOT_BITS - 1)


def _overlapping(channels: NDArray[Any]) -> NDArray[Any]:
    """Words of four channels that lie three apart. Written in order, each covers the spare channel of the last."""
    return np.ndarray(len(channels) // 3, f"<u{4 * channels.itemsize}", channels, strides=(3 * channels.itemsize,))


def _words(pixels: EightBit) -> NDArray[np.uint32]:
    """Each pixel as a little-endian word. With three channels, the top byte is whatever follows the pixel."""
    flat = pixels.reshape(-1, pixels.shape[-1])
    if flat.strides[1] != 1 or flat.strides[0] < flat.shape[1]:
        flat = flat.copy()
    if flat.shape[1] == 4:
        return flat.view("<u4")[:, 0]
    words = np.empty(len(flat), "<u4")
    words[:-1] = as_strided(flat, (len(flat) - 1, 4), (flat.strides[0], 1)).view("<u4")[:, 0]
    words[-1] = int.from_bytes(flat[-1].tobytes(), "little")  # nothing follows this one
    return words
