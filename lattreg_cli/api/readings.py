"""Readings as callers give them: paths, a pair of arrays, or `Patches`."""

from collections.abc import Sequence
from pathlib import Path

from lattreg_cli.api.arguments import as_list, as_paths, is_path
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import Patches


def given_readings(readings: Sequence[object], rgb_scale: float | None = None) -> Patches | list[Path]:
    """What a function's positional arguments hold: paths or a list of them, `rgb, lab` or that pair, or `Patches`."""
    if len(readings) == 1 and isinstance(readings[0], Patches):
        return readings[0]
    items: list = as_list(readings[0]) if len(readings) == 1 else list(readings)
    if all(map(is_path, items)):
        return as_paths(items)
    if len(items) != 2 or any(map(is_path, items)):
        raise InputError("give the readings as paths, or as two (n, 3) arrays: RGB on 0-1, and then Lab")
    return Patches.from_arrays(items[0], items[1], rgb_scale)
