"""Opening an image by its content, and writing one in the format that its name asks for."""

import logging
import re
import struct
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

from isal import isal_zlib

from lattreg_cli.errors import InputError
from lattreg_cli.imaging.ifd import Tag, data_of
from lattreg_cli.imaging.marks import with_properties, without_old_mark
from lattreg_cli.imaging.page import SAVE_AGAIN, STRAIGHT_ALPHA, Loader, Page
from lattreg_cli.imaging.seal import SealedFile
from lattreg_cli.outputs import Output

FORMATS = {".tif": "TIFF", ".tiff": "TIFF", ".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}  # those that are written
READ_SUFFIXES = (*FORMATS, ".jpe", ".jfif", ".btf", ".heic", ".heif", ".hif", ".avif", ".webp", ".jxl")
READ_FORMATS = "TIFF, PNG, JPEG, HEIC, AVIF, WebP or JPEG XL"
# Each module, by how its files start. Only the one that is needed is imported, with its libraries.
_READERS = {
    "tiff_reader": rb"II[*+]\0|MM\0[*+]",
    "png_reader": rb"\x89PNG\r\n\x1a\n",
    "jpeg_reader": rb"\xff\xd8\xff",
    "heif": rb"....ftyp(hei[cxms]|hev[cxms]|mif[12]|msf1|avi[fs])",
    "webp": rb"RIFF....WEBP",
    "jpeg_xl": rb"\xff\x0a|\0\0\0\x0cJXL ",
}
# What the parsers and codecs raise on bytes that make no sense.
_DAMAGE: tuple[Any, ...] = (ValueError, TypeError, LookupError, ArithmeticError, RuntimeError, SyntaxError, EOFError)
_DAMAGE += (OSError, struct.error, zlib.error, isal_zlib.error)

# The libraries remark on damage and carry on. The readers here look for it themselves, and give one message.
for _library in ("tifffile", "imagecodecs"):
    logging.getLogger(_library).addHandler(logging.NullHandler())
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


class DamagedImage(InputError):
    """The file's bytes make no sense, as opposed to holding something that is not supported."""


@contextmanager
def open_image(path: Path) -> Iterator[list[Page]]:
    """The pages of an image file. Their pixels can be read until the block ends."""
    with _blamed_on(path):
        if path.exists() and not path.is_file():
            raise InputError("is a folder or a device, not an image file")
        file = path.open("rb")
    with file:
        with _blamed_on(path):
            pages = _read(file)
        yield [replace(page, blocks=partial(_guarded_blocks, page, path)) for page in pages]


def _read(file: BinaryIO) -> list[Page]:
    start = file.read(12)
    for module, signature in _READERS.items():
        if re.match(signature, start, re.DOTALL):
            return _format_module(module).read_pages(file)
    raise InputError(f"is not a {READ_FORMATS} image; export it as one" if start else f"is empty; {SAVE_AGAIN}")


def _format_module(name: str) -> ModuleType:
    return import_module(f"{__package__}.formats.{name}")


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong in reading into one message that names the file."""
    try:
        yield
    except InputError as error:
        raise type(error)(error.message, error.file or path) from error
    except MemoryError as error:
        raise InputError("does not fit in memory; save it as a TIFF with small strips or tiles", path) from error
    except _DAMAGE as error:
        if isinstance(error, NotImplementedError):
            raise InputError(f"is stored in a way that is not supported ({error}); export it anew", path) from error
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot be read: {error.strerror}", path) from error
        raise DamagedImage(f"is damaged ({error}); {SAVE_AGAIN}", path) from error


def _guarded_blocks(page: Page, path: Path) -> Iterator[Loader]:
    with _blamed_on(path):
        yield from map(_blamed_on(path), page.blocks())  # as a decorator of each loader


def output_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError("does not name an image format; end the output's name in .tif, .png or .jpg", path)
    return FORMATS[path.suffix.lower()]


def write_image(output: Output, pages: Sequence[Page]) -> None:
    """Writes the pages with the output's mark, unless the format that its name asks for would lose something."""
    kind = output_format(output.path)
    if kind != "TIFF" and (lost := _loss(pages, kind)):
        raise InputError(f"a {kind} cannot hold {lost}; write a .tif", output.path)
    with _sealed(output, pages[0]) as file:
        _format_module(f"{kind.lower()}_writer").write_pages(file, [without_old_mark(pages[0]), *pages[1:]])


def write_unchanged(output: Output, pages: Sequence[Page]) -> None:
    """Writes the source's own pages. From JPEG to JPEG the pixels are copied, since encoding again changes them."""
    with output.sources[0].open("rb") as source:
        if output_format(output.path) != "JPEG" or not re.match(_READERS["jpeg_reader"], source.read(3)):
            return write_image(output, pages)
        with _sealed(output, pages[0]) as file:
            _format_module("jpeg_writer").copy_pixels(file, source)


@contextmanager
def _sealed(output: Output, first_page: Page) -> Iterator[SealedFile]:
    marked = with_properties(first_page, Kind=output.kind, Origin=output.mark.origin)
    with output.writing() as scratch, scratch.open("wb") as stream:
        file = SealedFile(stream, data_of(marked.tags, Tag.XMP))
        yield file
        file.finish()


def _loss(pages: Sequence[Page], kind: str) -> str | None:
    page = pages[0]
    if len(pages) > 1:
        return f"{len(pages)} pages"
    if page.space == "Lab " or (page.space == "CMYK" and kind == "PNG"):
        return f"{page.space.strip()} pixels"
    if page.extras and (kind == "JPEG" or page.extras != (STRAIGHT_ALPHA,)):
        return "this image's alpha or extra channels"
    if page.dtype.itemsize > (1 if kind == "JPEG" else 2) or page.dtype.kind == "f":
        return "floating-point pixels" if page.dtype.kind == "f" else "16-bit pixels"
    return None
