"""From patches to a complete ICC output profile."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from lattreg_cli.arrays import Array
from lattreg_cli.colour import lab_to_xyz, lift_black, to_relative
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile, assemble_profile, parse_profile
from lattreg_cli.icc.tags import (
    creation_time,
    encode_copyright,
    encode_description,
    encode_text,
    encode_xyz,
)
from lattreg_cli.measurements import Patches, measurement_tags
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.profiling.clipping import clip_to_gamut, signed_distance
from lattreg_cli.profiling.colorimetric import fit_colorimetric
from lattreg_cli.profiling.encoding import forward_table, gamut_table, inverse_table
from lattreg_cli.profiling.gray_balance import GrayBalance, Neutrals, fit_gray_balance
from lattreg_cli.profiling.lab_grid import lab_lattice
from lattreg_cli.profiling.perceptual import perceptual_table
from lattreg_cli.profiling.published import complete_table, fit_published
from lattreg_cli.profiling.saturation import saturation_table
from lattreg_cli.profiling.settings import SETTINGS_TAG, ProfileSettings, settings_text
from lattreg_cli.regression.fit import LatticeFit

STAGES = ("printer model", "gray balance", "Lab→RGB lattice", "rendering intents")
DEFAULT_DESCRIPTION = "lattreg printer profile"
PERCEPTUAL_BLACK = {2: 0.0, 4: 3.137}  # L*; v4's is Y = 0.0034731 (ICC.1 table 16)


@dataclass(frozen=True)
class BuiltProfile:
    profile: Profile
    model: PrinterModel
    gray_balance: GrayBalance
    colorimetric: LatticeFit  # relative Lab to balanced RGB
    held_out_rgb: Array | None  # the published method only: the RGB for each patch's colour, from a fit without it


def check_source_gamut(source_gamut: Profile | None) -> None:
    if source_gamut and source_gamut.colour_space != "RGB ":
        raise InputError("is not an RGB space; give your working space as the source gamut", source_gamut.name)


def build_from_model(
    model: PrinterModel,
    patches: Patches,
    settings: ProfileSettings = ProfileSettings(),  # noqa: B008
    description: str = DEFAULT_DESCRIPTION,
    source_gamut: Profile | None = None,
    announce: Callable[[str], None] = lambda stage: None,
    extra_tags: Mapping[str, bytes] | None = None,
) -> BuiltProfile:
    """Make the tables of a model that was fitted to these patches. `announce` hears all but the first of STAGES."""
    check_source_gamut(source_gamut)
    created, stages = creation_time(), iter(STAGES[1:])
    with threadpool_limits(1):
        announce(next(stages))
        is_published, gray = settings.method == "paper", fit_gray_balance(model)
        neutrals = Neutrals.of(model, gray.eased())
        black = model.black_lightness if is_published else neutrals.black
        blacks = (PERCEPTUAL_BLACK[settings.icc_version], black)

        announce(next(stages))
        lattice = lab_lattice(model.table, black, settings.nodes_per_axis)
        clipped = clip_to_gamut(model, lattice.nodes())
        if is_published:
            lab, balanced = to_relative(patches.lab, model.paper), gray.from_device(patches.rgb)
            published, held_out = fit_published(lattice, lab, balanced, settings)
            colorimetric, held_out_rgb = complete_table(published, model, gray, clipped), gray.to_device(held_out)
        else:
            colorimetric, gray, held_out_rgb = fit_colorimetric(neutrals, lattice, clipped), neutrals.gray, None

        announce(next(stages))
        perceptual = perceptual_table(
            colorimetric, lambda values: model.relative(gray.to_device(values)), blacks, source_gamut
        )
        saturation = saturation_table(colorimetric, model, blacks, source_gamut)

    rendered = forward_table(lift_black(model.table, *blacks[::-1]))
    tags = {
        **descriptive_tags(description, model.paper, patches, settings, source_gamut),
        "A2B0": rendered,
        "A2B1": forward_table(model.table),
        "A2B2": rendered,
        "B2A0": inverse_table(perceptual, gray),
        "B2A1": inverse_table(colorimetric, gray),
        "B2A2": inverse_table(saturation, gray),
        "gamt": gamut_table(lattice, signed_distance(clipped)),
        **(extra_tags or {}),
    }
    profile = parse_profile(assemble_profile(tags, settings.icc_version, created), description)
    return BuiltProfile(profile, model, gray, colorimetric, held_out_rgb)


def descriptive_tags(
    description: str, paper: Array, patches: Patches, settings: ProfileSettings, source_gamut: Profile | None = None
) -> dict[str, bytes]:
    """What every profile holds beside its tables. `paper` is absolute Lab."""
    return {
        "desc": encode_description(description, settings.icc_version),
        "cprt": encode_copyright(settings.copyright, settings.icc_version),
        "wtpt": encode_xyz(lab_to_xyz(paper)),
        **measurement_tags(patches),
        SETTINGS_TAG: encode_text(settings_text(settings, source_gamut)),
    }
