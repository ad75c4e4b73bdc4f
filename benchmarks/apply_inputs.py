"""Large image files for timing `apply`, made from real photographs."""

import subprocess
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from lattreg_cli.colour import lab_to_xyz
from lattreg_cli.icc.container import Profile, assemble_profile
from lattreg_cli.icc.tags import encode_description
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import built_in

GRAIN = 3.0  # the standard deviation in each channel, in 8-bit levels. Enlarging smooths a photograph's own away.
STRIP_ROWS = 40


@dataclass(frozen=True)
class Sort:
    """A sort of file that photographers send."""

    suffix: str = "tif"
    depth: int = 8
    size: tuple[int, int] = (6000, 4000)
    zipped: bool = False
    cmyk: bool = False


def image_file(photograph: Path, sort: Sort, folder: Path) -> Path:
    """The photograph at that size, with grain, in sRGB or in libvips's CMYK. A file made earlier is used again."""
    name = f"{photograph.stem}-{sort.size[0]}-{sort.depth}{'-zip' * sort.zipped}{'-cmyk' * sort.cmyk}.{sort.suffix}"
    path, profile = folder / name, version_2(built_in("sRGB"))
    if path.exists():
        return path
    if sort.cmyk:
        subprocess.run(["vips", "icc_transform", image_file(photograph, Sort(), folder), path, "cmyk"], check=True)
        return path
    with Image.open(photograph) as image:
        levels = np.asarray(image.convert("RGB").resize(sort.size, Image.Resampling.BICUBIC), np.float32)
    levels += GRAIN * np.random.default_rng(0).standard_normal(levels.shape, np.float32)
    pixels = np.rint(levels.clip(0, 255) * ((2**sort.depth - 1) // 255)).astype(f"uint{sort.depth}")
    if sort.suffix == "tif":
        packing = {"compression": "zlib", "predictor": True, "compressionargs": {"level": 1}} if sort.zipped else {}
        tifffile.imwrite(path, pixels, iccprofile=profile, rowsperstrip=STRIP_ROWS, metadata=None, **packing)
    else:
        Image.fromarray(pixels).save(path, icc_profile=profile, quality=95, subsampling=0, compress_level=3)
    return path


def huge_file(photograph: Path, folder: Path) -> Path:
    """500 megapixels at 16 bits: a band of the photograph, over and over."""
    band = tifffile.imread(image_file(photograph, Sort(depth=16, size=(25_000, STRIP_ROWS)), folder)).tobytes()
    path, strips = folder / "huge.tif", iter([band] * (20_000 // STRIP_ROWS))
    profile = built_in("sRGB").data
    tifffile.imwrite(path, strips, shape=(20_000, 25_000, 3), dtype="u2", iccprofile=profile, rowsperstrip=STRIP_ROWS)
    return path


def version_2(space: Profile) -> bytes:
    """The same matrix space for cctiff, which reads neither v4 nor its parametric curves."""
    ramp = np.repeat(np.linspace(0, 1, 1024)[:, None], 3, axis=1)
    luminance = lab_to_xyz(to_lab(ramp, space))[:, 1].clip(0, 1)
    curve = b"curv\0\0\0\0" + len(ramp).to_bytes(4) + np.rint(luminance * 65535).astype(">u2").tobytes()
    tags = {name: space.tags[name] for name in ("wtpt", "rXYZ", "gXYZ", "bXYZ")}
    tags |= dict.fromkeys(("rTRC", "gTRC", "bTRC"), curve) | {"desc": encode_description(space.description, 2)}
    return assemble_profile(tags, 2, datetime(2000, 1, 1), "mntr", "RGB ", "XYZ ")
