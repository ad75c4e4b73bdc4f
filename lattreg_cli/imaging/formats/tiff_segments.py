"""A TIFF page's strips or tiles, regrouped into blocks of a size that suits the cache and bounds memory."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import imagecodecs
import numpy as np
from isal import isal_zlib
from tifffile import COMPRESSION, PHOTOMETRIC, PREDICTOR, TIFF

from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE
from lattreg_cli.imaging.formats.jpeg_decoding import check_jpeg
from lattreg_cli.imaging.ifd import Entry, Format, Kind, Tag, encode_file
from lattreg_cli.imaging.page import BLOCK_PIXELS, MAX_DEFLATE_RATIO, Loader, Pixels, block_shape, regions

MAX_SEGMENT_BYTES = 4000 * MEGABYTE  # for a strip or tile that has to be decoded whole
_CHUNK_BYTES, _PIECE_BYTES = MEGABYTE, 2 * MEGABYTE  # of a tall strip, as read and as decompressed
_MOST_PADDING_ROWS = 1024
# The most that each method can shrink data by. A header that needs more is wrong about the size.
_MAX_RATIO = {
    COMPRESSION.NONE: 1,
    COMPRESSION.PACKBITS: 64,
    COMPRESSION.ADOBE_DEFLATE: MAX_DEFLATE_RATIO,
    COMPRESSION.DEFLATE: MAX_DEFLATE_RATIO,
    COMPRESSION.LZW: 3000,
    COMPRESSION.JPEG: 6000,
}
_FAX, _FAX_TAGS = (2, 3, 4), (Tag.COMPRESSION, Tag.PHOTOMETRIC, 266, 292, 293)  # with the bit order and the options
_MAYBE_YCBCR = (33003, 33004, 33005)  # private JPEG 2000 codes, whose writers store YCbCr and call it RGB
# By a run's first byte: so many literal bytes and one more, nothing, or one byte to repeat (TIFF 6.0, section 9).
_PACKBITS_RUN_BYTES = [*range(2, 130), 1, *[2] * 127]


class Segments:
    """`page` is tifffile's. A "segment" is a strip or a tile, and a "tall" strip is one of many blocks."""

    def __init__(self, page: Any) -> None:
        self._page, self._file, self._decode = page, page.parent.filehandle, page.decode
        self._height, self._width = page.imagelength, page.imagewidth
        self._planes = page.samplesperpixel if page.planarconfig == 2 else 1
        self._samples = page.samplesperpixel // self._planes
        self.tile = (page.tilelength, page.tilewidth) if page.is_tiled else None
        self._rows, self._columns = self.tile or (min(page.rowsperstrip, self._height), self._width)
        self._across, self._down = math.ceil(self._width / self._columns), math.ceil(self._height / self._rows)
        self._row_bytes = math.ceil(self._columns * self._samples * page.bitspersample / 8)
        self.dtype = page.dtype if page.dtype.kind == "f" else np.dtype(f"u{page.dtype.itemsize}")
        self._stored = self.dtype.newbyteorder(page.parent.byteorder)

        # Whether the picture is in strips of whole bytes, which can be taken apart between any two rows.
        self._is_bytewise = not self.tile and page.bitspersample == 8 * self.dtype.itemsize and page.fillorder == 1
        self._is_raw = self._is_bytewise and page.compression == COMPRESSION.NONE and page.predictor == 1
        self._is_tall = not self.tile and self._rows * self._width > 8 * BLOCK_PIXELS
        self._can_stream = self._is_bytewise and page.compression in _STREAM_DECODERS
        unit = 1 if self._is_raw or self._is_tall else self._rows
        self.block_shape = block_shape(self._width, self.tile, unit, self.dtype.itemsize)
        self._check()
        self._offsets = np.array(page.dataoffsets, np.int64)

    def _check(self) -> None:
        page, count = self._page, self._planes * self._down * self._across
        if page.compression in _MAYBE_YCBCR or page.compression not in TIFF.DECOMPRESSORS:
            method = getattr(page.compression, "name", page.compression)
            raise InputError(f"uses a compression that is not supported ({method}); save it with ZIP, LZW or none")
        too_little = f"its header claims a size of {self._width} × {self._height} pixels, more than the file holds"
        if min(len(page.dataoffsets), len(page.databytecounts)) < count:
            raise ValueError(too_little)
        offsets, sizes = np.array(page.dataoffsets[:count], float), np.array(page.databytecounts[:count], float)
        rows = np.minimum(self._rows, self._height - np.arange(count) // self._across % self._down * self._rows)
        # A tile at the right edge may be stored with as little as one column.
        needed = rows * float(self._row_bytes // self._columns if self.tile else self._row_bytes)
        if (sizes * _MAX_RATIO.get(page.compression, 10**6) < needed).any() or not offsets.all():
            raise ValueError(too_little)
        if (offsets + (needed if self._is_raw else sizes) > self._file.size).any():
            raise ValueError("it is cut short")
        if not (self._is_raw or self._can_stream) and self._rows * self._row_bytes > MAX_SEGMENT_BYTES:
            limit = MAX_SEGMENT_BYTES // MEGABYTE
            raise InputError(f"has a strip or tile of over {limit} MB, the limit; save it with smaller ones")

    def blocks(self) -> Iterator[Loader]:
        if self._is_tall and not self._is_raw:
            planes = [self._bands(plane) for plane in range(self._planes)]
            return (partial(_interleaved, parts) for parts in zip(*planes, strict=True))
        read = self._raw_rows if self._is_raw else self._decoded_region

        def load(rows: slice, columns: slice) -> Pixels:
            return _interleaved([read(plane, rows, columns) for plane in range(self._planes)])

        return (partial(load, *region) for region in regions(self._height, self._width, self.block_shape))

    def _raw_rows(self, plane: int, rows: slice, _: slice) -> Pixels:
        strips, within = np.divmod(np.arange(rows.start, rows.stop), self._rows)
        offsets = self._offsets[plane * self._down + strips] + within * self._row_bytes
        buffer = np.empty((len(offsets), self._row_bytes), np.uint8)
        breaks = np.flatnonzero(np.diff(offsets) != self._row_bytes) + 1  # rows that adjoin in the file make one read
        for first, run in zip([0, *breaks], np.split(buffer, breaks), strict=True):
            with self._file.lock:
                self._file.seek(int(offsets[first]))
                self._file.read_array(np.uint8, out=run)
        return self._unpacked(buffer)

    def _read(self, offset: int, size: int) -> bytes:
        with self._file.lock:
            self._file.seek(offset)
            return self._file.read(size)

    def _decoded_region(self, plane: int, rows: slice, columns: slice) -> Pixels:
        shape = (rows.stop - rows.start, columns.stop - columns.start)
        region = np.empty((*shape, self._samples), self.dtype)
        for down, across in regions(*shape, (self._rows, self._columns)):
            row, column = (rows.start + down.start) // self._rows, (columns.start + across.start) // self._columns
            segment = self._decoded((plane * self._down + row) * self._across + column)
            region[down, across] = segment[: down.stop - down.start, : across.stop - across.start]
        return region

    def _decoded(self, index: int) -> Pixels:
        if self._can_stream and (index + 1) % self._down == 0:  # tifffile refuses a last strip that is padded
            return self._unpacked(bytearray().join(self._streamed(index)))
        data = self._read(self._page.dataoffsets[index], self._page.databytecounts[index])
        if self._page.compression in _FAX:
            return self._fax(data, self._rows_in(index))
        if self._page.compression == COMPRESSION.LZW and self._is_bytewise:
            return self._lzw(data, self._rows_in(index))
        if self._page.compression == COMPRESSION.JPEG:
            tables = self._page.jpegtables  # a JPEG stream of their own, to be joined to the front of the strip's
            check_jpeg(tables[:-2] + data[2:] if tables else data, self._samples)
            if self._planes > 1:  # tifffile takes each plane for a colour picture
                return np.atleast_3d(imagecodecs.jpeg8_decode(data, tables=tables))
            if self._samples == 3 and self._page.photometric not in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR):
                # Left to guess, libjpeg takes any three channels for YCbCr and converts them.
                return imagecodecs.jpeg8_decode(data, tables=tables, colorspace="RGB", outcolorspace="RGB")
        return self._decode(data, index, jpegtables=self._page.jpegtables)[0][0].astype(self.dtype, copy=False)

    def _lzw(self, data: bytes, rows: int) -> Pixels:
        """Decodes no more than the rows that the picture needs, since tifffile refuses a last strip that is padded."""
        decoded = imagecodecs.lzw_decode(data, out=rows * self._row_bytes)
        if len(decoded) < rows * self._row_bytes:
            raise ValueError("a strip is cut short")
        return self._unpacked(decoded)

    def _fax(self, data: bytes, rows: int) -> Pixels:
        """By libtiff, as a file of one strip, since tifffile's fax decoder loses rows after a run of no length."""
        values = {tag: self._page.tags.valueof(tag) for tag in _FAX_TAGS if tag in self._page.tags}
        values |= {Tag.WIDTH: self._columns, Tag.HEIGHT: rows, Tag.STRIP_OFFSETS: 8, Tag.STRIP_SIZES: len(data)}
        whole = encode_file({tag: Entry.of(Kind.LONG, value) for tag, value in values.items()}, Format(), data)
        return imagecodecs.tiff_decode(whole).reshape(rows, -1, 1).astype(self.dtype)

    def _rows_in(self, index: int) -> int:
        return self._rows if self.tile else min(self._rows, self._height - index % self._down * self._rows)

    def _bands(self, plane: int) -> Iterator[Pixels]:
        """A plane of tall strips, a block's rows at a time."""
        height, spare = self.block_shape[0], np.empty((0, self._width, self._samples), self.dtype)
        for index in range(plane * self._down, (plane + 1) * self._down):
            for rows in self._streamed_rows(index) if self._can_stream else [self._decoded(index)]:
                rows = np.concatenate([spare, rows]) if len(spare) else rows
                whole = len(rows) - len(rows) % height
                yield from (rows[top : top + height] for top in range(0, whole, height))
                spare = rows[whole:]
        if len(spare):
            yield spare

    def _streamed_rows(self, index: int) -> Iterator[Pixels]:
        pending = bytearray()
        for piece in self._streamed(index):
            pending += piece
            if whole := len(pending) - len(pending) % self._row_bytes:
                yield self._unpacked(pending[:whole])
                del pending[:whole]

    def _streamed(self, index: int) -> Iterator[bytes | bytearray]:
        """A strip's bytes, without any padding, as many at a time as the decoder gives."""
        start, left = self._page.dataoffsets[index], self._rows_in(index) * self._row_bytes
        end = start + self._page.databytecounts[index]
        chunks = (self._read(at, min(_CHUNK_BYTES, end - at)) for at in range(start, end, _CHUNK_BYTES))
        for data in _STREAM_DECODERS[self._page.compression](chunks):
            yield data[: max(left, 0)]
            left -= len(data)
            if -left > max(self._rows, _MOST_PADDING_ROWS) * self._row_bytes:
                raise ValueError("a strip holds more than its rows")
        if left > 0:
            raise ValueError("a strip is cut short")

    def _unpacked(self, data: Any) -> Pixels:
        """Whole rows from their decompressed bytes."""
        predictor = self._page.predictor
        stored = self._stored if predictor < PREDICTOR.FLOATINGPOINT else self.dtype  # that one has its own byte order
        rows = np.frombuffer(data, stored).reshape(-1, self._width, self._samples)
        return TIFF.UNPREDICTORS[predictor](rows.astype(self.dtype, copy=False), axis=-2)


def _interleaved(planes: Any) -> Pixels:
    return planes[0] if len(planes) == 1 else np.concatenate(planes, axis=-1)


def _zip(chunks: Iterable[bytes]) -> Iterator[bytes | bytearray]:
    decoder = isal_zlib.decompressobj()
    for chunk in chunks:
        while not decoder.eof and (piece := decoder.decompress(chunk, _PIECE_BYTES)):
            yield piece
            chunk = decoder.unconsumed_tail
    if not decoder.eof:
        raise ValueError("a strip is cut short")


def _packbits(chunks: Iterable[bytes]) -> Iterator[bytes | bytearray]:
    """Each chunk is decoded as far as its last whole run."""
    data = b""
    for chunk in chunks:
        data, at, whole = data + chunk, 0, 0
        while at < len(data):
            whole = at
            at += _PACKBITS_RUN_BYTES[data[at]]
        whole = at if at == len(data) else whole
        yield imagecodecs.packbits_decode(data[:whole])
        data = data[whole:]


# For a strip that is too large to hold, since the codec libraries take only whole strips.
_STREAM_DECODERS: dict[int, Callable[[Iterable[bytes]], Iterator[bytes | bytearray]]] = {
    COMPRESSION.ADOBE_DEFLATE: _zip,
    COMPRESSION.DEFLATE: _zip,
    COMPRESSION.PACKBITS: _packbits,
}
