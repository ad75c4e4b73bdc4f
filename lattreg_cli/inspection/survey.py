"""What one printer profile says about its paper and its own tables."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial

import numpy as np

from lattreg_cli.icc.container import Profile
from lattreg_cli.icc.tags import decode_text
from lattreg_cli.inspection.contents import Embedded, embedded_in
from lattreg_cli.quality.gamut import covered_share, gamut_cells, gamut_volume, surface
from lattreg_cli.quality.traits import density, ink_on_white, modelled_grays, roughness, shadow_steps
from lattreg_cli.transform.cms import is_monochrome, to_lab
from lattreg_cli.transform.spaces import built_in

_RAMP_LEVELS = np.linspace(0, 255, 33)  # sRGB
_WHITE_AND_BLACK = np.array([[1.0, 1, 1], [0, 0, 0]])


@dataclass(frozen=True)
class PictureFit:
    rank: int  # from 1, for the paper whose print is closest to the picture
    share: float  # of the pixels: those that `apply --gamut-warning` would not mark
    mean_delta_e: float  # ΔE76 from the picture to its print


@dataclass(frozen=True)
class Survey:
    """One profile's figures. The grays, shadows and smoothness are as its own forward table predicts them."""

    profile: str
    description: str
    copyright: str = field(repr=False)
    version: str
    colour_space: str = field(repr=False)  # "RGB" or "GRAY"
    black_and_white: bool = field(repr=False)
    paper_white: tuple[float, ...] = field(repr=False)  # absolute Lab
    black: tuple[float, ...] = field(repr=False)
    dmax: float | None = field(repr=False)
    ink_on_white: float = field(repr=False)  # 8-bit levels short of 255, in the worst intent
    gray_balance: dict[str, float] = field(repr=False)  # the "mean" and "max" chroma of the printed grays
    gray_steps: dict[str, float] = field(repr=False)  # the least L* step of a whole sRGB gray ramp, by intent
    shadow_separation: dict[str, float] = field(repr=False)  # the same over its darkest quarter
    smoothness: float = field(repr=False)
    embedded: Embedded = field(repr=False)
    # A black-and-white profile has no gamut, and so None for each of these four.
    gamut_volume: int | None = None  # cubic units of absolute Lab
    srgb_share: float | None = field(default=None, repr=False)  # of its volume, with white printed as bare paper
    adobe_rgb_share: float | None = field(default=None, repr=False)
    covered_by: tuple[float, ...] | None = field(default=None, repr=False)  # this gamut's share within each profile's
    image: PictureFit | None = field(default=None, repr=False)

    def as_data(self) -> dict[str, object]:
        data = asdict(self)
        data["embedded"]["findings"] = [finding.as_data() for finding in self.embedded.findings]
        return data


def survey_profiles(profiles: Sequence[Profile]) -> list[Survey]:
    srgb = gamut_cells(surface(built_in("sRGB"), "relative"))
    adobe_rgb = gamut_cells(surface(built_in("Adobe RGB"), "relative"))
    gamuts = [gamut_cells(surface(profile, "absolute")) for profile in profiles]
    surveys = []
    for profile, gamut in zip(profiles, gamuts, strict=True):
        survey = _survey_without_gamut(profile)
        if not survey.black_and_white:
            relative_gamut = gamut_cells(surface(profile, "relative"))
            survey = replace(
                survey,
                gamut_volume=round(gamut_volume(profile)),
                srgb_share=covered_share(srgb, relative_gamut),
                adobe_rgb_share=covered_share(adobe_rgb, relative_gamut),
                covered_by=tuple(covered_share(gamut, other) for other in gamuts),
            )
        surveys.append(survey)
    return surveys


def _survey_without_gamut(profile: Profile) -> Survey:
    original = profile.gray_original or profile
    on_paper = partial(to_lab, profile=profile)
    white, black = to_lab(_WHITE_AND_BLACK, profile, "absolute")
    chroma = modelled_grays(profile, on_paper).chroma
    return Survey(
        profile=profile.name,
        description=profile.description,
        copyright=decode_text(profile.tags.get("cprt", b"")),
        version=f"{original.version}.{original.data[9] >> 4}",
        colour_space=original.colour_space.strip(),
        black_and_white=is_monochrome(profile),
        paper_white=tuple(white.tolist()),
        black=tuple(black.tolist()),
        dmax=density(black),
        ink_on_white=ink_on_white(profile),
        gray_balance={"mean": float(chroma.mean()), "max": float(chroma.max())},
        gray_steps=shadow_steps(profile, on_paper, _RAMP_LEVELS),
        shadow_separation=shadow_steps(profile, on_paper),
        smoothness=roughness(profile, on_paper),
        embedded=embedded_in(profile),
    )
