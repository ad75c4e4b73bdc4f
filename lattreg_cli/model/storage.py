"""The printer model in a profile. Its table is the profile's own A2B1, and one private tag holds the rest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.icc.lut import decode_lab, decode_lut16
from lattreg_cli.model import tuning
from lattreg_cli.model.base import Base, HeldOutShifts
from lattreg_cli.model.covariance import Parameters, typical_parameters
from lattreg_cli.model.device_table import DEVICE_LATTICE
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.packing import BINARY_TYPE, pack, unpack

MODEL_TAG = "ltmd"
_PARAMETER, _DEPARTURE = "parameter_", "departure_"
_TABLE_SHAPE = (DEVICE_LATTICE.size, 3)
_LARGEST_PARAMETER = 30  # most are logarithms, and a fit gives none beyond 20
# Version 0.2.0 stored the departure's log sizes as one array, in this order.
_UNNAMED_SIZES = (
    *("shape", "flare", "density", "ink strength", "tone", "curves", "broad colour", "broad ink", "fine colour"),
    *("fine ink", "detail", "mapped colour", "mapped ink", "reading noise", "print noise"),
)


class _Stored(NamedTuple):
    model: PrinterModel
    first: Base | None


def encode_model(model: PrinterModel, first: Base | None = None) -> bytes:
    """`first` is the first profile of the line of updates that this model continues."""
    per_patch = np.column_stack([model.rgb, model.held_out, model.held_out_spread])
    arrays = {"paper": model.paper, "patches": per_patch, "base_weights": np.array(model.base_weights)}
    arrays |= {_PARAMETER + name: model.parameters[name] for name in typical_parameters()}
    if model.base:
        arrays |= {"base_table": model.base.table, "base_paper": model.base.paper}
        arrays["base_shifts"] = np.hstack([model.base.held_out.rgb, model.base.held_out.shifts])
        sizes = zip(tuning.DEPARTURE_LOG_SIZES, model.parameters["departure"], strict=True)
        arrays |= {_DEPARTURE + name: size for name, size in sizes}
    if first:
        arrays["first_paper"] = first.paper
        if not (model.base and np.allclose(first.table, model.base.table, atol=1e-3)):
            arrays["first_table"] = first.table
    return BINARY_TYPE + pack(arrays)


def stored_model(profile: Profile) -> PrinterModel | None:
    """The model that the profile was built from, or None if it holds none."""
    return _decoded(profile).model if MODEL_TAG in profile.tags else None


def stored_base(profile: Profile) -> Base | None:
    """The base that the profile was built from, with the first profile of its line."""
    if MODEL_TAG not in profile.tags:
        return None
    model, first = _decoded(profile)
    return model.base and replace(model.base, first=first)


def as_base(profile: Profile) -> Base:
    """The profile as a base, with what its model knows of earlier profiles and of its own errors."""
    if MODEL_TAG not in profile.tags:
        return Base.of(profile)
    model, first = _decoded(profile)
    earlier = model.base if len(model.rgb) <= tuning.SMALL_CHART else None
    return replace(Base.of(profile), earlier=earlier, first=first, held_out=model.held_out_shifts())


def _decoded(profile: Profile) -> _Stored:
    try:
        arrays = unpack(profile.tags[MODEL_TAG].removeprefix(BINARY_TYPE))
        table = decode_lab(decode_lut16(profile.tags["A2B1"], profile.name).nodes.reshape(_TABLE_SHAPE))
        rgb, held_out, spread = np.split(arrays["patches"].reshape(-1, 7), [3, 6], axis=1)
        if not len(rgb) or spread.min() <= 0:
            raise ValueError("the patches are not those of a fit")
        paper, weights = arrays["paper"].reshape(3), tuple(arrays["base_weights"].ravel().tolist())
        model = PrinterModel(table, paper, rgb, held_out, spread[:, 0], _parameters(arrays), _base(arrays), weights)
        return _Stored(model, _first(arrays, model))
    except (ValueError, KeyError) as error:
        raise InputError("has a damaged printer model; copy or build the profile again", profile.name) from error


def _parameters(arrays: Mapping[str, Array]) -> Parameters:
    typical = typical_parameters()
    parameters: Parameters = {name: arrays[_PARAMETER + name].reshape(value.shape) for name, value in typical.items()}
    sizes = {name.removeprefix(_DEPARTURE): size for name, size in arrays.items() if name.startswith(_DEPARTURE)}
    if "parameter_departure" in arrays:
        sizes = dict(zip(_UNNAMED_SIZES, arrays["parameter_departure"].ravel(), strict=True))
    known = [sizes.get(name, usual) for name, usual in tuning.DEPARTURE_LOG_SIZES.items()]
    parameters["departure"] = np.array(known).reshape(len(known))
    if any(np.abs(values).max() > _LARGEST_PARAMETER for values in parameters.values()):
        raise ValueError("the parameters are not those of a fit")
    return parameters


def _base(arrays: Mapping[str, Array]) -> Base | None:
    if "base_table" not in arrays:
        return None
    shifts = HeldOutShifts(*np.hsplit(arrays.get("base_shifts", np.empty(0)).reshape(-1, 6), 2))
    table, paper = arrays["base_table"].reshape(_TABLE_SHAPE), arrays["base_paper"].reshape(3)
    return Base("the stored base", table, paper, held_out=shifts)


def _first(arrays: Mapping[str, Array], model: PrinterModel) -> Base | None:
    if "first_paper" in arrays:
        table = arrays["first_table"] if "first_table" in arrays else arrays["base_table"]
        return Base("the first profile", table.reshape(_TABLE_SHAPE), arrays["first_paper"].reshape(3))
    # Version 0.2.0 kept no first profile, so its base is the oldest that is known.
    if "parameter_departure" in arrays and model.base and model.has_same_white(model.base):
        return model.base
    return None
