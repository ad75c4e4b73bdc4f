"""HEIC, AVIF, WebP and JPEG XL, which phones and the web produce. Libraries read them whole."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import pi_heif
from PIL import AvifImagePlugin, WebPImagePlugin

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import parse_profile
from lattreg_cli.imaging import metadata
from lattreg_cli.imaging.page import ONE_PICTURE, PREMULTIPLIED_ALPHA, Page, Pixels, blocks_of, unstreamed_page
from lattreg_cli.parallel import CORES
from lattreg_cli.transform.cms import convert
from lattreg_cli.transform.code_points import code_point_profile
from lattreg_cli.transform.pixels import rescale
from lattreg_cli.transform.spaces import PROPHOTO_CHROMATICITIES, matrix_profile

_SIDE_BITS = (9, 13, 18, 30)
# A HEIF item's entry (ISO/IEC 14496-12, 8.11.6), in each version. A group holds its MIME type, or else its type.
_ITEM = re.compile(
    rb"infe(?<=\0...infe)(?:(?:[\x00\x01].{7}|(?:\x02.{7}|\x03.{9})mime)[^\0]*\0([^\0]*)|(?:\x02.{7}|\x03.{9})(....))",
    re.DOTALL,
)


def read_pages(file: BinaryIO) -> list[Page]:
    file.seek(0)
    data = file.read()
    return [_webp(data) if data.startswith(b"RIFF") else _heif(data) if data[4:8] == b"ftyp" else _jpeg_xl(data)]


def _page(size: tuple[int, int], channels: int, bits: int, frames: int, decode: Callable[[], Any], info: Any) -> Page:
    """`decode` gives samples of `bits` bits. `info` holds the profile and the metadata, under Pillow's names."""
    if frames > 1:
        raise InputError(f"is animated, or holds several pictures; {ONE_PICTURE}")
    shape = size[1], size[0], channels

    def decoded() -> Pixels:
        pixels = decode()  # libheif calls gray with alpha RGBA, and libavif does not
        return pixels[..., [0, 0, 0, 1]] if pixels.shape[2:] == (2,) and channels == 4 else pixels

    blocks, space = partial(blocks_of, decoded, shape), "GRAY" if channels < 3 else "RGB "
    page = unstreamed_page(shape, _dtype(bits), space, blocks, info.get("icc_profile")).stretched(bits)
    return metadata.with_blocks(page, info.get("exif") or b"", info.get("xmp") or b"")


def _dtype(bits: int) -> np.dtype[Any]:
    return np.dtype("u1" if bits <= 8 else "u2" if bits <= 16 else "f4")


def _webp(data: bytes) -> Page:
    image: Any = WebPImagePlugin.WebPImageFile(io.BytesIO(data))
    return _page(image.size, len(image.mode), 8, image.n_frames, partial(np.asarray, image), image.info)


def _heif(data: bytes) -> Page:
    """libheif reads the container of both HEIC and AVIF, but its wheel decodes only HEIC."""
    if not all(b"".join(types).isascii() for types in _ITEM.findall(data)):
        raise ValueError("the type of one of its parts is not text")  # on which pi-heif 1.4.0 crashes the process
    heif = pi_heif.open_heif(data, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    info, bits, channels = dict(heif.info), heif.info["bit_depth"], len(heif.mode.partition(";")[0])
    if codes := info.get("nclx_profile"):
        info["icc_profile"] = code_point_profile(codes["color_primaries"], codes["transfer_characteristics"])
    if b"avif" in data[8:64] or b"avis" in data[8:64]:
        image: Any = AvifImagePlugin.AvifImageFile(io.BytesIO(data))  # gives the container's rotation as EXIF's
        frames, decode = max(len(heif), image.n_frames), partial(imagecodecs.avif_decode, data, numthreads=CORES)
        return _page(image.size, channels, bits, frames, decode, info | {"exif": image.info.get("exif")})
    page = metadata.upright(_page(heif.size, channels, bits, len(heif), partial(np.asarray, heif), info))
    return replace(page, extras=(PREMULTIPLIED_ALPHA,)) if heif.premultiplied_alpha else page


def _jpeg_xl(data: bytes) -> Page:
    try:
        import pyjpegxl
    except ImportError as error:
        raise InputError("is a JPEG XL; to read those, install lattreg with its extra `jxl`") from error
    found = pyjpegxl.probe(data)
    exif = found.exif and found.exif[4 + int.from_bytes(found.exif[:4]) :]  # the box starts with an offset
    info = {"icc_profile": found.icc, "exif": exif, "xmp": found.xmp}
    channels, bits = found.num_color_channels + found.has_alpha, found.bits_per_sample
    mixing = np.eye(channels, dtype=np.float32)
    if "_Lin".encode("utf-16-be") in (found.icc or b"")[:1000]:
        # A lossy file with a profile decodes to linear sRGB, in which its wider colours are negative.
        bits, wide = max(bits, 16), matrix_profile("Linear ProPhoto RGB", PROPHOTO_CHROMATICITIES, 1.0)
        if channels >= 3:
            mixing[:3, :3], info["icc_profile"] = convert(np.eye(3), parse_profile(found.icc or b""), wide), wide.data

    def decode() -> Pixels:
        return pyjpegxl.decode_to_numpy(data, dtype="float32")[1]  # libjxl clips and dithers whole numbers

    page = _page((found.width, found.height), channels, 32, 1 + _is_animated(data), decode, info)
    return metadata.upright(page.map(lambda block: rescale(block @ mixing, _dtype(bits)), dtype=_dtype(bits)))


def _is_animated(data: bytes) -> bool:
    """From the first bits of a JPEG XL's codestream (ISO/IEC 18181-1), since pyjpegxl gives only one frame."""
    bits = int.from_bytes(re.findall(rb"(?:^|jxlc|jxlp....)\xff\x0a(.{,16})", data, re.DOTALL)[0], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 2**count)
        return value

    is_small = take(1)
    take(5 if is_small else _SIDE_BITS[take(2)])  # the height
    if not take(3):  # no usual ratio gives the width
        take(5 if is_small else _SIDE_BITS[take(2)])
    return not take(1) and take(1) == 1 and take(6) >> 3 == 0b100  # not all default, has extra fields, has animation
