"""Reading HEIC and AVIF. libheif reads the container of both, but its wheel decodes only HEIC."""

import io
from dataclasses import replace
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import pillow_heif
from PIL.AvifImagePlugin import AvifImageFile

from lattreg_cli.imaging import metadata
from lattreg_cli.imaging.formats.heif_boxes import clean_aperture, has_limited_range
from lattreg_cli.imaging.formats.whole_picture import check_still, whole_picture
from lattreg_cli.imaging.page import PREMULTIPLIED_ALPHA, Page, Pixels
from lattreg_cli.parallel import CORES
from lattreg_cli.transform.code_points import code_point_profile, full_range


def read_pages(file: BinaryIO) -> list[Page]:
    """The primary picture. A spatial photo or a burst holds others beside it."""
    file.seek(0)
    data = file.read()
    heif = pillow_heif.open_heif(data, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    info, channels = dict(heif.info), len(heif.mode.partition(";")[0])
    if codes := info.get("nclx_profile"):
        info["icc_profile"] = code_point_profile(codes["color_primaries"], codes["transfer_characteristics"])
    brands = data[8:64]
    is_avif = b"avif" in brands or b"avis" in brands
    page = _avif(data, channels, info) if is_avif else _heic(data, heif, channels, info)

    # libheif counts a grid's tiles as pictures, unless they are marked as hidden.
    tiles = info["tiling"]["num_columns"] * info["tiling"]["num_rows"] if "tiling" in info else 0
    if len(heif) - 1 not in (0, tiles):
        page = page.with_note("holds several pictures, and only its primary one is taken")
    return [page]


def _avif(data: bytes, channels: int, info: dict[str, Any]) -> Page:
    image: Any = AvifImageFile(io.BytesIO(data))  # gives the container's rotation as the Exif's orientation
    check_still(image.is_animated)
    rows, columns = clean_aperture(data, *image.size)  # libavif leaves the crop to its caller

    def decode() -> Pixels:
        pixels = imagecodecs.avif_decode(data, numthreads=CORES)[rows, columns]
        is_gray_with_alpha = pixels.shape[2:] == (2,)  # which libheif calls RGBA
        return pixels[..., [0, 0, 0, 1]] if is_gray_with_alpha and channels == 4 else pixels

    size = columns.stop - columns.start, rows.stop - rows.start
    return whole_picture(size, channels, info["bit_depth"], decode, info | {"exif": image.info.get("exif")})


def _heic(data: bytes, heif: pillow_heif.HeifFile, channels: int, info: dict[str, Any]) -> Page:
    # libheif expands a limited range only on the way from YCbCr, which a gray picture does not take.
    is_limited_gray = "chroma" not in info and has_limited_range(data)

    def decode() -> Pixels:
        pixels = np.atleast_3d(np.asarray(heif))
        if is_limited_gray:
            pixels = np.dstack([full_range(pixels[..., :3], info["bit_depth"]), pixels[..., 3:]])
        return pixels

    page = metadata.upright(whole_picture(heif.size, channels, info["bit_depth"], decode, info))
    return replace(page, extras=(PREMULTIPLIED_ALPHA,)) if heif.premultiplied_alpha else page
