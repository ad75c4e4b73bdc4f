"""Results that are slow to work out, kept in the user's cache folder from one run to the next.

An entry is named after everything that it depends on, code included, so it is never out of date. A cache that is
missing, damaged or unwritable costs only time.
"""

import hashlib
import mmap
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache, partial
from importlib.util import find_spec
from pathlib import Path

import imagecodecs
import platformdirs
from isal import isal_zlib

import lattreg_cli
from lattreg_cli.files import MEGABYTE

Buffer = bytes | memoryview

MAX_CACHE_BYTES = 400 * MEGABYTE
_ENTRIES = "[0-9a-f]" * 32 + ".lattreg*"  # with the scratch files of runs that were killed
_CHECK_BYTES = 4


def remembered(make: Callable[[], Buffer], *depends_on: bytes) -> Buffer:
    """What `make` returns, from the cache if it is there."""
    if (path := _entry(depends_on)) is None:
        return make()
    with suppress(OSError, ValueError), path.open("rb") as file:
        stored = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        if stored[-_CHECK_BYTES:] == _checksum(path, stored[:-_CHECK_BYTES]):
            with suppress(OSError):
                os.utime(path)  # the least recently used entries go first
            return stored[:-_CHECK_BYTES]
    data = make()
    with suppress(OSError):
        _store(path, data)
    return data


def is_remembered(*depends_on: bytes) -> bool:
    return os.path.isfile(_entry(depends_on) or "")  # noqa: PTH113 (never raises)


def _entry(depends_on: tuple[bytes, ...]) -> Path | None:
    folder = os.environ.get("LATTREG_CACHE", platformdirs.user_cache_dir("lattreg", appauthor=False))
    if not folder:
        return None
    # No shell expands the ~ in a service's settings or in quotes.
    return Path(os.path.expanduser(folder), f"{digest(_code_version(), *depends_on)}.lattreg")  # noqa: PTH111 (never raises)


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(map(_part_digest, parts))).hexdigest()[:32]


@lru_cache(maxsize=32)
def _part_digest(part: bytes) -> bytes:
    return hashlib.sha256(part).digest()


@cache
def _code_version() -> bytes:
    """Changes with LittleCMS, with what runs the links, and with any edit to the code that evaluates profiles."""
    package = Path(lattreg_cli.__file__).parent
    files = sorted(
        path for pattern in ("colour.py", "cube.py", "icc/*.py", "transform/*.py") for path in package.glob(pattern)
    )
    libraries = f"{imagecodecs.__version__} {find_spec('PyOpenColorIO') is None}"
    return b"".join([libraries.encode(), *(path.read_bytes() for path in files)])


def _checksum(path: Path, data: Buffer) -> bytes:
    return isal_zlib.crc32(data, isal_zlib.crc32(path.name.encode())).to_bytes(_CHECK_BYTES)


def _store(path: Path, data: Buffer) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    scratch = path.with_name(f"{path.name}-{os.urandom(6).hex()}")
    try:
        # An entry holds parts of the user's profiles, and the folder may be one that others can read.
        with open(scratch, "xb", opener=partial(os.open, mode=0o600)) as file:
            file.writelines([data, _checksum(path, data)])
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
    room = MAX_CACHE_BYTES
    for entry in sorted(path.parent.glob(_ENTRIES), key=lambda entry: -entry.stat().st_mtime_ns):
        room -= entry.stat().st_size
        if room < 0:
            entry.unlink()
