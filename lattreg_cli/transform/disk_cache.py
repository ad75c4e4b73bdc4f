"""Results that are slow to work out, kept in the user's cache folder from one run to the next.

An entry is named after everything that it depends on, code included, so it is never out of date. A cache that is
missing, damaged or unwritable costs only time.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import imagecodecs
import platformdirs
from isal import isal_zlib

import lattreg_cli
from lattreg_cli.files import MEGABYTE

MAX_CACHE_BYTES = 200 * MEGABYTE
_ENTRIES = "[0-9a-f]" * 32 + ".lattreg*"  # with the scratch files of runs that were killed
_CHECK_BYTES = 4


def remembered(make: Callable[[], bytes], *depends_on: bytes) -> bytes:
    """What `make` returns, from the cache if it is there."""
    folder = os.environ.get("LATTREG_CACHE", platformdirs.user_cache_dir("lattreg", appauthor=False))
    if not folder:
        return make()
    path = Path(folder, f"{digest(_code_version(), *depends_on)}.lattreg")
    with suppress(OSError), path.open("rb") as file:
        check, data = file.read(_CHECK_BYTES), file.read()
        if check == _checksum(path, data):
            with suppress(OSError):
                os.utime(path)  # the least recently used entries go first
            return data
    data = make()
    with suppress(OSError):
        _store(path, data)
    return data


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:32]


@cache
def _code_version() -> bytes:
    """Changes with LittleCMS, and with any edit to the code that evaluates profiles."""
    package = Path(lattreg_cli.__file__).parent
    files = sorted(path for pattern in ("*.py", "icc/*.py", "transform/*.py") for path in package.glob(pattern))
    return b"".join([imagecodecs.cms_version().encode(), *(path.read_bytes() for path in files)])


def _checksum(path: Path, data: bytes) -> bytes:
    return isal_zlib.crc32(data, isal_zlib.crc32(path.name.encode())).to_bytes(_CHECK_BYTES)


def _store(path: Path, data: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    scratch = path.with_name(f"{path.name}-{os.urandom(6).hex()}")
    try:
        with scratch.open("xb") as file:
            file.writelines([_checksum(path, data), data])
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
    room = MAX_CACHE_BYTES
    for entry in sorted(path.parent.glob(_ENTRIES), key=lambda entry: -entry.stat().st_mtime_ns):
        room -= entry.stat().st_size
        if room < 0:
            entry.unlink()
