"""Small profiles and images for the tests of `apply` and `export`, and LittleCMS as the reference."""

import struct
import zlib
from functools import cache

import imagecodecs
import numpy as np
import tifffile

from lattreg_cli.colour import lab_to_xyz, xyz_to_lab
from lattreg_cli.icc.container import assemble_profile, parse_profile
from lattreg_cli.icc.lut import Lut16, decode_lab, encode_lab
from lattreg_cli.icc.tags import creation_time, encode_description, encode_xyz
from lattreg_cli.transform import cms
from lattreg_cli.transform.spaces import SRGB_CHROMATICITIES, built_in, matrix_profile

SRGB, ADOBE, PROPHOTO = (built_in(name).data for name in ("sRGB", "Adobe RGB", "ProPhoto RGB"))
LINEAR = matrix_profile("Linear", SRGB_CHROMATICITIES, 1.0).data
GRAY = imagecodecs.cms_profile("gray", gamma=1.8)
PRIMARIES = np.array([[0.44, 0.26, 0.06], [0.36, 0.63, 0.12], [0.1642, 0.11, 0.6449]])
BLACK = 0.01


def lattice(grid, inputs=3):
    return np.stack(np.meshgrid(*[np.linspace(0, 1, grid)] * inputs, indexing="ij"), axis=-1)


def straight(channels):
    return np.repeat([[0.0], [1.0]], channels, axis=1)


def toy_lab(rgb):
    return xyz_to_lab((BLACK + (1 - BLACK) * rgb**2) @ PRIMARIES)


@cache
def toy_printer(version=2):
    """An additive printer with a raised black. Its output curves clip, and its white is a few counts short."""
    linear = (lab_to_xyz(decode_lab(lattice(33))) @ np.linalg.inv(PRIMARIES) - BLACK) / (1 - BLACK)
    rgb = 0.995 * (np.sign(linear) * (np.sqrt(np.abs(linear) + 0.01) - 0.1) / (np.sqrt(1.01) - 0.1))
    clip = np.repeat(np.linspace(-1, 2, 301).clip(0, 1)[:, None], 3, axis=1)
    forward = Lut16(straight(3), encode_lab(toy_lab(lattice(17))), straight(3)).encode()
    inverse = Lut16(straight(3), (rgb + 1) / 3, clip).encode()
    tags = {"desc": encode_description('Toy "printer"\nno. 1', version), "wtpt": encode_xyz([0.85, 0.88, 0.77])}
    tags |= {f"A2B{n}": forward for n in range(3)} | {f"B2A{n}": inverse for n in range(3)}
    return assemble_profile(tags, version, creation_time())


@cache
def toy_press():
    inks = lattice(5, 4)
    table = Lut16(straight(4), encode_lab(toy_lab((1 - inks[..., :3]) * (1 - inks[..., 3:]))), straight(3)).encode()
    tags = {"desc": encode_description("Toy press", 2), "A2B0": table, "A2B1": table}
    return assemble_profile(tags, 2, creation_time(), colour_space="CMYK")


def noise(dtype="uint16", channels=3, shape=(37, 53)):
    values = np.random.default_rng(channels).random((*shape, channels))
    return values.astype(dtype) if np.dtype(dtype).kind == "f" else (values * np.iinfo(dtype).max).astype(dtype)


def unit(pixels):
    return pixels / (np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1.0)


def save(path, pixels, profile=SRGB, photometric="rgb", **options):
    tifffile.imwrite(path, pixels, iccprofile=profile, photometric=photometric, **options)
    return path


def printed_error(result, values, source=SRGB, printer=None, intent="relative", bpc=True):
    """ΔE76 between the prints of `result` and of LittleCMS's unoptimised conversion of `values`."""
    target = parse_profile(printer or toy_printer())
    expected = cms.convert(values, parse_profile(source), target, intent, bpc).clip(0, 1)
    return printed_difference(unit(result), expected, target)


def printed_difference(first, second, printer):
    return np.linalg.norm(cms.to_lab(first, printer) - cms.to_lab(second, printer), axis=-1)


def assert_converted(result, values, source=SRGB, **how):
    errors = printed_error(result, values, source, **how)
    assert errors.mean() < (0.35 if result.dtype == np.uint8 else 0.05)
    assert errors.max() < 2


def set_tag(path, name, value):
    with tifffile.TiffFile(path, mode="r+b") as tiff:
        tiff.pages[0].tags[name].overwrite(value, dtype=4)


def png_with(data, *chunks):
    packed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return data[:33] + b"".join(packed) + data[33:]
