"""The printer model in a profile. Its table is the profile's own A2B1, and one private tag holds the rest."""

from dataclasses import replace

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.icc.lut import decode_lab, decode_lut16
from lattreg_cli.model import tuning
from lattreg_cli.model.base import Base
from lattreg_cli.model.device_table import DEVICE_LATTICE
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.model.uncertainty import typical_parameters_with_departure
from lattreg_cli.packing import BINARY_TYPE, pack, unpack

MODEL_TAG = "ltmd"
_PARAMETER = "parameter_"


def encode_model(model: PrinterModel) -> bytes:
    per_patch = np.column_stack([model.rgb, model.held_out, model.held_out_spread])
    arrays = {"paper": model.paper, "patches": per_patch, "base_weights": np.array(model.base_weights)}
    if model.base:
        arrays |= {"base_table": model.base.table, "base_paper": model.base.paper}
    return BINARY_TYPE + pack(arrays | {_PARAMETER + name: value for name, value in model.parameters.items()})


def stored_model(profile: Profile) -> PrinterModel | None:
    """The model that the profile was built from, or None if it holds none."""
    if MODEL_TAG not in profile.tags:
        return None
    try:
        arrays = unpack(profile.tags[MODEL_TAG].removeprefix(BINARY_TYPE))
        shape = (DEVICE_LATTICE.size, 3)
        table = decode_lab(decode_lut16(profile.tags["A2B1"], profile.name).nodes.reshape(shape))
        rgb, held_out, spread = np.split(arrays["patches"].reshape(-1, 7), [3, 6], axis=1)
        stored = {name.removeprefix(_PARAMETER): value for name, value in arrays.items() if name.startswith(_PARAMETER)}
        typical = typical_parameters_with_departure()
        parameters = stored | {name: stored.get(name, value).reshape(value.shape) for name, value in typical.items()}
        base = None
        if "base_table" in arrays:
            base = Base("the stored base", arrays["base_table"].reshape(shape), arrays["base_paper"].reshape(3))
        weights = tuple(arrays["base_weights"].tolist())
        return PrinterModel(table, arrays["paper"].reshape(3), rgb, held_out, spread[:, 0], parameters, base, weights)
    except (ValueError, KeyError) as error:
        raise InputError("has a damaged printer model; copy or build the profile again", profile.name) from error


def as_base(profile: Profile) -> Base:
    """The profile as a base. If it is an update of ours from a small chart, its own base comes with it."""
    model = stored_model(profile)
    earlier = model.base if model and len(model.rgb) <= tuning.SMALL_CHART else None
    return replace(Base.of(profile), earlier=earlier)
