"""Reading JPEG XL, through the optional pyjpegxl."""

import re
from typing import BinaryIO

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import parse_profile
from lattreg_cli.imaging import metadata
from lattreg_cli.imaging.formats.whole_picture import check_still, type_for, whole_picture
from lattreg_cli.imaging.page import Page, Pixels
from lattreg_cli.transform.cms import convert
from lattreg_cli.transform.pixels import rescale
from lattreg_cli.transform.spaces import PROPHOTO_CHROMATICITIES, matrix_profile

_CODESTREAM_START = re.compile(rb"(?:^|jxlc|jxlp....)\xff\x0a(.{,16})", re.DOTALL)  # bare, or in a box
_SIDE_BITS = (9, 13, 18, 30)


def read_pages(file: BinaryIO) -> list[Page]:
    try:
        import pyjpegxl
    except ImportError as error:
        raise InputError("is a JPEG XL; to read those, install lattreg with its extra `jxl`") from error
    file.seek(0)
    data = file.read()
    header = pyjpegxl.probe(data)
    check_still(_is_animated(data))
    exif = header.exif and header.exif[4 + int.from_bytes(header.exif[:4]) :]  # the box starts with an offset
    info = {"icc_profile": header.icc, "exif": exif, "xmp": header.xmp}
    channels, bits = header.num_color_channels + header.has_alpha, header.bits_per_sample
    to_profile = np.eye(channels, dtype=np.float32)
    if "_Lin".encode("utf-16-be") in (header.icc or b"")[:1000]:
        # A lossy file with a profile decodes to linear sRGB, in which its wider colours are negative.
        bits = max(bits, 16)
        if channels >= 3:
            wide = matrix_profile("Linear ProPhoto RGB", PROPHOTO_CHROMATICITIES, 1.0)
            to_profile[:3, :3] = convert(np.eye(3), parse_profile(header.icc or b""), wide)
            info["icc_profile"] = wide.data

    def decode() -> Pixels:
        return pyjpegxl.decode_to_numpy(data, dtype="float32")[1]  # libjxl clips and dithers whole numbers

    page, dtype = whole_picture((header.width, header.height), channels, 32, decode, info), type_for(bits)
    return [metadata.upright(page.map(lambda block: rescale(block @ to_profile, dtype), dtype=dtype))]


def _is_animated(data: bytes) -> bool:
    """From the first bits of the codestream (ISO/IEC 18181-1), since pyjpegxl gives only one frame."""
    bits = int.from_bytes(_CODESTREAM_START.findall(data)[0], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 2**count)
        return value

    is_small = take(1)
    take(5 if is_small else _SIDE_BITS[take(2)])  # the height
    if not take(3):  # no usual ratio gives the width
        take(5 if is_small else _SIDE_BITS[take(2)])
    is_all_default, has_extra_fields = take(1), take(1)
    take(3)  # the orientation
    has_intrinsic_size, has_preview, has_animation = take(1), take(1), take(1)
    return bool(has_extra_fields and has_animation) and not (is_all_default or has_intrinsic_size or has_preview)
