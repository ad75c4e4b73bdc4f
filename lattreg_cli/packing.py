"""Named arrays as compact bytes, for a profile's private tags."""

import json
import zlib
from collections.abc import Mapping

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.files import MEGABYTE

BINARY_TYPE = b"data\0\0\0\0\0\0\0\1"  # what opens a tag of binary data (ICC.1 10.7)
_MAX_UNPACKED = 50 * MEGABYTE


def pack(arrays: Mapping[str, Array]) -> bytes:
    """Deflated: a line of JSON that gives each array's shape, and then all their values as little-endian float32."""
    shapes = json.dumps({name: np.shape(array) for name, array in arrays.items()}).encode()
    values = b"".join(np.asarray(array, "<f4").tobytes() for array in arrays.values())
    return zlib.compress(shapes + b"\n" + values)


def unpack(data: bytes) -> dict[str, Array]:
    """Raises ValueError for bytes that `pack` did not write."""
    try:
        inflater = zlib.decompressobj()
        line, _, body = inflater.decompress(data, _MAX_UNPACKED).partition(b"\n")
        if not inflater.eof:
            raise ValueError("the data are cut short, or too long")
        shapes = json.loads(line)
        values = np.frombuffer(body, "<f4").astype(float)
        sizes = [int(np.prod(shape)) for shape in shapes.values()]
        parts = np.split(values, np.cumsum(sizes)[:-1])
        if not np.isfinite(values).all():
            raise ValueError("not all values are numbers")
        return {name: part.reshape(shape) for (name, shape), part in zip(shapes.items(), parts, strict=True)}
    except (zlib.error, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from error
