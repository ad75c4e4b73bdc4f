"""The tags in which a profile keeps its readings: Lab in `targ` for every program, and spectra in a private tag."""

from collections.abc import Mapping

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.icc.tags import encode_matrix, encode_text
from lattreg_cli.measurements.brighteners import UV_SHARES
from lattreg_cli.measurements.cgats import to_cgats
from lattreg_cli.measurements.light import LIGHT_WAVELENGTHS
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.measurements.spectra import Spectra, covers_visible
from lattreg_cli.measurements.table import MAX_COLUMNS
from lattreg_cli.packing import BINARY_TYPE, pack, unpack

SPECTRA_TAG = "ltsp"
_REFLECTANCE_UNITS = 10_000  # reflectance is stored as whole ten-thousandths, since instruments give four decimals


def measurement_tags(patches: Patches) -> dict[str, bytes]:
    """Every tag that describes the readings and their light, by signature."""
    tags = {"targ": encode_text(to_cgats(patches))}
    if not patches.light.is_d50:
        tags["chad"] = encode_matrix(patches.light.adaptation())
    arrays = {"light": np.array(patches.light.measured)} if patches.light.measured else {}
    if patches.spectra:
        arrays["bands"] = patches.spectra.bands
        for name, values in patches.spectra.reflectance.items():  # the steps from band to band compress well
            arrays[_array_name(name)] = np.diff(np.rint(values * _REFLECTANCE_UNITS), axis=1, prepend=0)
    if arrays:
        tags[SPECTRA_TAG] = BINARY_TYPE + pack(arrays)
    return tags


def stored_spectra(
    tag: bytes, count: int, condition: str | None, file: str
) -> tuple[Spectra | None, tuple[float, ...]]:
    """The spectra of the `count` patches in `targ`, and that of their light if it came from a file."""
    try:
        arrays = unpack(tag.removeprefix(BINARY_TYPE))
        light = tuple(arrays["light"].reshape(LIGHT_WAVELENGTHS.shape).tolist()) if "light" in arrays else ()
        return _spectra(arrays, count, condition) if "bands" in arrays else None, light
    except ValueError as error:
        raise InputError("has damaged spectra; copy or build the profile again", file) from error


def _array_name(condition: str | None) -> str:
    return f"reflectance_{condition or 'unstated'}"


def _spectra(arrays: Mapping[str, Array], count: int, condition: str | None) -> Spectra:
    bands = arrays["bands"].ravel().round(3)
    steps = {name: arrays[_array_name(name)] for name in UV_SHARES if _array_name(name) in arrays}
    if not (condition in steps and len(bands) <= MAX_COLUMNS and covers_visible(bands) and (np.diff(bands) > 0).all()):
        raise ValueError("the spectra do not go with the readings")
    return Spectra(
        bands,
        {name: part.reshape(count, len(bands)).cumsum(axis=1) / _REFLECTANCE_UNITS for name, part in steps.items()},
    )
