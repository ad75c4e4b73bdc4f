"""How a profile is built. The settings are stored in the profile, so that it can be built again."""

import json
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, get_args

from lattreg_cli.errors import InputError
from lattreg_cli.findings import KINDS
from lattreg_cli.regression_choices import BiasKind, Penalty, Selection

if TYPE_CHECKING:  # the command line imports this module, and --help must not wait for numpy
    from lattreg_cli.icc.container import Profile

SETTINGS_TAG = "ltrg"
FORMAT_VERSION = 1
MIN_GRID, MAX_GRID = 9, 65
MAX_TEXT = 10_000  # characters

Method = Literal["model", "paper"]
IccVersion = Literal[2, 4]
CHOICES: dict[str, tuple[str | int, ...]] = {
    "method": get_args(Method),
    "icc_version": get_args(IccVersion),
    "bias": get_args(BiasKind),
    "penalty": get_args(Penalty),
    "select": get_args(Selection),
}
_DEFAULT_GRIDS = {"model": 39, "paper": 17}


@dataclass(frozen=True)
class ProfileSettings:
    method: Method = "model"
    grid: int | None = None  # nodes a side in the Lab→RGB tables; None is the method's own default
    icc_version: IccVersion = 2
    copyright: str = "No copyright, use freely"
    gray: bool = False  # whether a black-and-white profile is GRAY, and not RGB
    # These three apply to the published method only.
    bias: BiasKind = "gp"
    penalty: Penalty = "laplacian"
    select: Selection = "cv"
    # These four are for people to read.
    printer: str = ""
    media: str = ""
    notes: str = ""
    shop: str = ""
    accept: tuple[str, ...] = ()  # kinds of finding that do not stop the build
    # These three record the names of other profiles that the build used.
    source_gamut: str | None = None
    bases: tuple[str, ...] = ()
    first_of_line: str = ""  # the profile that this one is an update of, directly or through other updates

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name} is {getattr(self, name)!r}; use one of {', '.join(map(str, choices))}")
        if self.grid is not None and not (isinstance(self.grid, int) and MIN_GRID <= self.grid <= MAX_GRID):
            raise InputError(f"grid is {self.grid!r}; use {MIN_GRID} to {MAX_GRID} nodes a side")
        for name in ("copyright", "printer", "media", "notes", "shop", "first_of_line"):
            if not isinstance(text := getattr(self, name), str) or len(text) > MAX_TEXT:
                raise InputError(f"{name} must be text of at most {MAX_TEXT:,} characters")
        if not isinstance(self.source_gamut, str | None):
            raise InputError("the source gamut's name must be text")
        if unknown := [kind for kind in self.accept if kind not in KINDS]:
            raise InputError(f"{unknown[0]!r} is no kind of finding; accept any of {', '.join(KINDS)}")

    @property
    def nodes_per_axis(self) -> int:
        return self.grid or _DEFAULT_GRIDS[self.method]


def settings_text(settings: ProfileSettings, source_gamut: "Profile | None") -> str:
    resolved = {"grid": settings.nodes_per_axis, "source_gamut": source_gamut and source_gamut.description}
    return json.dumps({"format": FORMAT_VERSION, **asdict(settings), **resolved})


def embedded_settings(profile: "Profile") -> ProfileSettings | None:
    """The settings that built the profile, or None for another maker's. Any that it lacks take their defaults."""
    from lattreg_cli.icc.tags import decode_text

    if SETTINGS_TAG not in profile.tags:
        return None
    try:
        stored = json.loads(decode_text(profile.tags[SETTINGS_TAG]))
        if stored["format"] <= FORMAT_VERSION:
            known: dict[str, Any] = {f.name: stored[f.name] for f in fields(ProfileSettings) if f.name in stored}
            lists: dict[str, Any] = {name: tuple(map(str, known.get(name, ()))) for name in ("accept", "bases")}
            return ProfileSettings(**known | lists)
    except (ValueError, TypeError, KeyError, RecursionError, InputError) as error:
        raise InputError("has damaged settings; copy or build the profile again", profile.name) from error
    raise InputError("was built by a later lattreg; upgrade lattreg to read its settings", profile.name)
