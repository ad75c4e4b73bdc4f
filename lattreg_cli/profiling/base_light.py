"""Comparing like with like, when a base and the new readings differ in light or in measurement condition."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import Patches, in_light_of, relight
from lattreg_cli.model.base import Base
from lattreg_cli.model.covariance import typical_parameters
from lattreg_cli.model.estimate import Observations
from lattreg_cli.model.plain import plain_estimate

_ENOUGH_PATCHES = 200  # the change that another light makes is small and smooth


def lit_like_readings(base: Base, base_readings: Patches, readings: Patches) -> Base:
    """The base as it would be under the light and the condition of `readings`.

    The change comes from the base's spectra or, failing that, from the readings'. If neither will do, the base stays
    as it is, and its `other_light` says how it differs.
    """
    if readings.lit_like(base_readings):
        return base
    if (change := _change_of_light(base_readings, readings)) is not None:
        return base.shifted(change)
    if (change := _change_of_light(readings, base_readings)) is not None:
        return base.shifted(-change)
    return replace(base, other_light=base_readings.lighting)


def _change_of_light(patches: Patches, like: Patches) -> Array | None:
    """How the Lab at each node of DEVICE_LATTICE changes when `patches` are lit as `like` is, if that can be told."""
    with suppress(InputError), ThreadPoolExecutor(1) as pool:
        relit = in_light_of(patches, like)
        if not relit.lit_like(like):
            relit = relight(relit, uv=like.uv_share)
        if relit.lit_like(like):
            changes = Observations.of(patches.rgb, relit.lab - patches.lab)[0].spread_out(_ENOUGH_PATCHES)
            return plain_estimate(changes, typical_parameters(), pool).table
    return None
