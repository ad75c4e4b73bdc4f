"""A page from a library that reads the container and decodes the picture whole."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.imaging import metadata
from lattreg_cli.imaging.page import ONE_PICTURE, Page, Pixels, blocks_of, unstreamed_page


def whole_picture(
    size: tuple[int, int], channels: int, bits: int, decode: Callable[[], Pixels], info: Mapping[str, Any]
) -> Page:
    """`size` is (width, height). `info` holds the profile and the metadata, under Pillow's names."""
    width, height = size
    shape = height, width, channels
    space = "GRAY" if channels < 3 else "RGB "
    page = unstreamed_page(shape, type_for(bits), space, partial(blocks_of, decode, shape), info.get("icc_profile"))
    return metadata.with_blocks(page.stretched(bits), info.get("exif") or b"", info.get("xmp") or b"")


def type_for(bits: int) -> np.dtype[Any]:
    if bits > 16:
        return np.dtype(np.float32)
    return np.dtype(np.uint8 if bits <= 8 else np.uint16)


def check_still(is_animated: bool) -> None:
    if is_animated:
        raise InputError(f"is animated; {ONE_PICTURE}")
