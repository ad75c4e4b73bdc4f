"""HEIC, AVIF, WebP and JPEG XL, which phones and the web produce. Libraries read them whole."""

import io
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


def read_pages(file: BinaryIO) -> list[Page]:
    file.seek(0)
    data = file.read()
    return [_webp(data) if data.startswith(b"RIFF") else _heif(data) if data[4:8] == b"ftyp" else _jpeg_xl(data)]


def _page(size: tuple[int, int], channels: int, bits: int, frames: int, decode: Callable[[], Any], info: Any) -> Page:
    """`decode` gives samples of `bits` bits. `info` holds the profile and the metadata, under Pillow's names."""
    if frames > 1:
        raise InputError(f"is animated, or holds several pictures; {ONE_PICTURE}")
    shape, dtype = (size[1], size[0], channels), "u1" if bits <= 8 else "u2" if bits <= 16 else "f4"

    def decoded() -> Pixels:
        if (pixels := decode()).shape[2:] == (2,) and channels == 4:  # libheif calls gray with alpha RGBA
            return pixels[..., [0, 0, 0, 1]]
        return rescale(pixels, dtype) if pixels.dtype.kind == "f" else pixels

    blocks, space = partial(blocks_of, decoded, shape), "GRAY" if channels < 3 else "RGB "
    page = unstreamed_page(shape, dtype, space, blocks, info.get("icc_profile")).stretched(bits)
    return metadata.with_blocks(page, info.get("exif") or b"", info.get("xmp") or b"")


def _webp(data: bytes) -> Page:
    image: Any = WebPImagePlugin.WebPImageFile(io.BytesIO(data))
    return _page(image.size, len(image.mode), 8, image.n_frames, partial(np.asarray, image), image.info)


def _heif(data: bytes) -> Page:
    """libheif reads the container of both HEIC and AVIF, but its wheel decodes only HEIC."""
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
    channels, bits, mixing = found.num_color_channels + found.has_alpha, found.bits_per_sample, None
    if "_Lin".encode("utf-16-be") in (found.icc or b"")[:1000]:
        # A lossy file with a profile decodes to linear sRGB. Only floats hold its wider colours, as negative values.
        mixing, bits = np.eye(channels, dtype=np.float32), 16
        if channels >= 3:
            wide = matrix_profile("Linear ProPhoto RGB", PROPHOTO_CHROMATICITIES, 1.0)
            mixing[:3, :3], info["icc_profile"] = convert(np.eye(3), parse_profile(found.icc or b""), wide), wide.data

    def decode() -> Pixels:
        pixels = imagecodecs.jpegxl_decode(data, numthreads=CORES)  # unlike pyjpegxl, this shows an animation
        return (
            pixels if mixing is None or pixels.ndim > 3 else pyjpegxl.decode_to_numpy(data, dtype="float32")[1] @ mixing
        )

    return metadata.upright(_page((found.width, found.height), channels, bits, 1, decode, info))
