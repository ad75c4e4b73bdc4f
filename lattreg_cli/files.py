"""Reading a file within a limit on its size."""

from pathlib import Path

from lattreg_cli.errors import InputError

MEGABYTE = 1_000_000


def read_limited(path: Path, limit: int, kind: str) -> bytes:
    """The file's bytes; refused past `limit`. `kind` names what was expected, as in "an ICC profile"."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"is over {limit // MEGABYTE} MB, the limit for {kind}; check that it is the right file", path)
    return data
