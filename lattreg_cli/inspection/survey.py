"""What one printer profile says about its paper, its own tables and its making."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np

from lattreg_cli.colour import D50
from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding
from lattreg_cli.icc.container import Profile
from lattreg_cli.icc.tags import decode_numbers, decode_text
from lattreg_cli.measurements import embedded_measurements
from lattreg_cli.measurements.formats import embedded_tables
from lattreg_cli.measurements.sheet import Sheet
from lattreg_cli.profiling.record import embedded_record
from lattreg_cli.profiling.settings import SETTINGS_TAG, ProfileSettings, embedded_settings
from lattreg_cli.quality.gamut import covered_share, gamut_cells, gamut_volume, surface
from lattreg_cli.quality.traits import density, ink_on_white, modelled_grays, roughness, shadow_steps
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import built_in

_RAMP_LEVELS = np.linspace(0, 255, 33)  # sRGB
_READINGS_TAGS = {"targ", "CxF ", "CIED"}
_SAME_WHITE = 0.002  # in XYZ


@dataclass(frozen=True)
class Embedded:
    """What the profile holds beside its tables. Whatever it lacks is None."""

    patches: int | None = None
    condition: str | None = None
    light: str | None = None
    lighting: str | None = None  # the condition and the light in one phrase
    settings: ProfileSettings | None = None
    findings: tuple[Finding, ...] = ()
    unreadable: tuple[str, ...] = ()  # why something that is there could not be read


@dataclass(frozen=True)
class PictureFit:
    rank: int  # from 1, for the paper that holds most
    share: float  # of the pixels: those that `apply --gamut-warning` would not mark
    mean_delta_e: float  # ΔE76 from the picture to its print


@dataclass(frozen=True)
class Survey:
    """The grays, shadows and smoothness are as the profile's own forward table predicts them."""

    profile: str
    description: str
    copyright: str = field(repr=False)
    version: str
    paper_white: tuple[float, ...] = field(repr=False)  # absolute Lab
    black: tuple[float, ...] = field(repr=False)
    dmax: float | None = field(repr=False)
    ink_on_white: float = field(repr=False)  # 8-bit levels short of 255, in the worst intent
    gamut_volume: int  # cubic units of absolute Lab
    srgb_share: float = field(repr=False)  # of its volume, with white printed as bare paper
    adobe_rgb_share: float = field(repr=False)
    gray_balance: dict[str, float] = field(repr=False)  # the "mean" and "max" chroma of the printed grays
    gray_steps: dict[str, float] = field(repr=False)  # the least L* step of a whole sRGB gray ramp, by intent
    shadow_separation: dict[str, float] = field(repr=False)  # the same over its darkest quarter
    smoothness: float = field(repr=False)
    embedded: Embedded = field(repr=False)
    covered_by: tuple[float, ...] = field(repr=False)  # the share of this gamut within each profile's, in their order
    image: PictureFit | None = field(default=None, repr=False)

    def as_data(self) -> dict[str, Any]:
        data = asdict(self)
        data["embedded"]["findings"] = [finding.as_data() for finding in self.embedded.findings]
        return data


def survey_profiles(profiles: list[Profile]) -> list[Survey]:
    spaces = [gamut_cells(surface(built_in(name), "relative")) for name in ("sRGB", "Adobe RGB")]
    gamuts = [gamut_cells(surface(profile, "absolute")) for profile in profiles]
    surveys = []
    for profile, gamut in zip(profiles, gamuts, strict=True):
        on_paper = partial(to_lab, profile=profile)
        white, black = on_paper(np.array([[1.0, 1, 1], [0, 0, 0]]), intent="absolute")
        relative, cast = gamut_cells(surface(profile, "relative")), modelled_grays(profile, on_paper).chroma
        surveys.append(
            Survey(
                profile=profile.name,
                description=profile.description,
                copyright=decode_text(profile.tags.get("cprt", b"")),
                version=f"{profile.version}.{profile.data[9] >> 4}",
                paper_white=tuple(white.tolist()),
                black=tuple(black.tolist()),
                dmax=density(black),
                ink_on_white=ink_on_white(profile),
                gamut_volume=round(gamut_volume(profile)),
                srgb_share=covered_share(spaces[0], relative),
                adobe_rgb_share=covered_share(spaces[1], relative),
                gray_balance={"mean": float(cast.mean()), "max": float(cast.max())},
                gray_steps=shadow_steps(profile, on_paper, _RAMP_LEVELS),
                shadow_separation=shadow_steps(profile, on_paper),
                smoothness=roughness(profile, on_paper),
                embedded=_embedded(profile),
                covered_by=tuple(covered_share(gamut, other) for other in gamuts),
            )
        )
    return surveys


def _embedded(profile: Profile) -> Embedded:
    """A part that is damaged is reported, and does not hide the rest."""
    found: dict[str, Any] = {}
    unreadable = []
    for part in (
        partial(_own_readings if SETTINGS_TAG in profile.tags else _makers_readings, profile),
        lambda: {"settings": embedded_settings(profile)},
        lambda: {"findings": embedded_record(profile).findings},
    ):
        try:
            found |= part()
        except InputError as error:
            unreadable.append(str(error))
    return Embedded(**found, unreadable=tuple(unreadable))


def _own_readings(profile: Profile) -> dict[str, Any]:
    held = embedded_measurements(profile)
    return {"patches": len(held), "condition": held.condition, "light": held.illuminant, "lighting": held.lighting}


def _makers_readings(profile: Profile) -> dict[str, Any]:
    """They are only counted: working out their colours would double the time, and would not tell the maker's light."""
    counts: Counter[str | None] = Counter()
    for table in embedded_tables(profile) if _READINGS_TAGS & profile.tags.keys() else ():
        for sheet in Sheet(table).by_condition():
            counts[sheet.condition] += len(sheet) if sheet.has_readings else 0
    condition = " and ".join(sorted(filter(None, +counts))) or None
    light = _adapted_from(profile)
    lighting = ", ".join(filter(None, [condition and f"{condition} readings", light and f"for {light}"])) or None
    patches = max(counts.values(), default=0) or None
    return {"patches": patches, "condition": condition, "light": light or "D50", "lighting": lighting}


def _adapted_from(profile: Profile) -> str | None:
    """Other makers record a viewing light only through `chad`, the matrix that takes its white to D50."""
    matrix = decode_numbers(profile.tags.get("chad", b""), 9)
    if matrix is None or np.linalg.matrix_rank(matrix.reshape(3, 3)) < 3:
        return None
    white = np.linalg.solve(matrix.reshape(3, 3), D50)
    if np.abs(white - D50).max() < _SAME_WHITE or white.min() <= 0:
        return None
    x, y, _ = white / white.sum()
    return f"a light of x {x:.3f}, y {y:.3f}"
