"""A table of results for 8-bit colours, filled as they turn up. Looking one up is several times faster than a link."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

_SLOT_BITS = 24  # one slot for each RGB colour. CMYK colours share them, and the black ink tells which is in a slot.
_SCATTER = np.uint32(0x9E3779)  # 2²⁴ / φ, which keeps the same CMY under different blacks far apart
_OPAQUE = np.uint32(0xFF000000)
_PIECE = 2**16  # pixels whose temporaries stay in a core's cache


class ColorTable:
    """Threads share a table without a lock, since an entry is one machine word: the result, and the fourth byte."""

    def __init__(self, function: Callable[[NDArray[np.uint8]], NDArray[Any]], dtype: np.dtype[Any]) -> None:
        """`function` takes (n, 3) or (n, 4) colours to (n, 3) of `dtype`, which is uint8 or uint16."""
        self._function, self._dtype = function, dtype.newbyteorder("<")
        self._entries = np.zeros(2**_SLOT_BITS, f"<u{4 * dtype.itemsize}")  # takes memory only where it is filled

    def __call__(self, pixels: NDArray[np.uint8]) -> NDArray[Any]:
        keys, channels, size = _words(pixels), pixels.shape[-1], self._dtype.itemsize
        # Entries are written three channels apart, in order, so that each covers the fourth channel of the one before.
        result = np.empty(3 * len(keys) + 1, self._dtype)
        places: NDArray[Any] = np.ndarray(len(keys), self._entries.dtype, result, strides=(3 * size,))
        unknown = []
        for start in range(0, len(keys), _PIECE):
            piece = keys[start : start + _PIECE]
            places[start : start + _PIECE] = found = self._entries.take(_slots(piece, channels), mode="wrap")
            if channels == 4:
                unknown.append(start + np.flatnonzero((found >> 24 * size != piece >> 24) | (found == 0)))
            elif not found.all():
                unknown.append(start + np.flatnonzero(found == 0))
        if unknown and len(missed := np.concatenate(unknown)):
            new = keys[missed] if channels == 4 else keys[missed] | _OPAQUE
            colors = new.view(np.uint8).reshape(-1, 4)
            entries = np.empty((len(new), 4), self._dtype)
            entries[:, :3], entries[:, 3] = self._function(colors[:, :channels]), colors[:, 3]
            self._entries[_slots(new, channels)] = entries.view(self._entries.dtype)[:, 0]
            for channel in range(3):
                result[3 * missed + channel] = entries[:, channel]
        return result[:-1].reshape(*pixels.shape[:-1], 3)


def _slots(keys: NDArray[np.uint32], channels: int) -> NDArray[np.uint32]:
    return (keys if channels == 3 else keys ^ (keys >> 24) * _SCATTER) & np.uint32(2**_SLOT_BITS - 1)


def _words(pixels: NDArray[np.uint8]) -> NDArray[np.uint32]:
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
