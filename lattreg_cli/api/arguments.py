"""What callers may pass to the API, turned into what the library takes. Every fault here is an InputError."""

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, ParamSpec, Protocol, TypeAlias, TypeVar

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import (
    SUFFIXES,
    Profile,
    is_gray_printer,
    is_profile,
    is_rgb_printer,
    read_header,
    read_profile,
)
from lattreg_cli.monochrome.gray_profiles import as_rgb_printer

if TYPE_CHECKING:
    from lattreg_cli.measurements import Patches

MAX_PROFILES = 500  # for one run

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Choice = TypeVar("Choice")
PathLike = str | os.PathLike[str]
Intent = Literal["perceptual", "relative", "saturation", "absolute"]
ImageIntent = Literal[Intent, "picture"]  # where there is a picture to fit to
Condition = Literal["M0", "M1", "M2", "M3"]


class HoldsProfile(Protocol):
    """What `make_profile` and `open_profile` return."""

    @property
    def icc(self) -> Profile: ...


class SupportsArray(Protocol):
    """A numpy array, or anything that numpy takes for one, such as a data frame."""

    def __array__(self) -> object: ...


ProfileLike = PathLike | Profile | HoldsProfile
Colours = SupportsArray | Sequence[Sequence[float]]  # (n, 3)
ReadingsLike: TypeAlias = "PathLike | Iterable[PathLike] | Colours | Sequence[Colours] | Patches"


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Marks a function of the API, from which a file that cannot be opened comes as an InputError too."""

    @functools.wraps(function)
    def wrapped(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **options)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(error.strerror or str(error), error.filename) from error

    return wrapped


def is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def as_list(given: object) -> list:
    """One thing or several, as a list. A string is one thing, and None is none."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


def as_paths(given: PathLike | Iterable[PathLike] | None) -> list[Path]:
    items = as_list(given)
    if strangers := [item for item in items if not is_path(item)]:
        raise InputError(f"expected the path of a file, but was given a {type(strangers[0]).__name__}")
    return [Path(item) for item in items]


def one_of(name: str, given: object, choices: Iterable[Choice]) -> Choice:
    """The choice that `given` spells, in any letter case."""
    spelled = {str(choice).lower(): choice for choice in choices}
    if str(given).lower() not in spelled:
        raise InputError(f"{name} is {given!r}; use one of {', '.join(map(str, spelled.values()))}")
    return spelled[str(given).lower()]


def printer_profile(given: ProfileLike | None) -> Profile:
    """A printer profile, as an RGB one even if it is GRAY. None means the only one in the current folder."""
    given = _only_printer_profile() if given is None else getattr(given, "icc", given)
    profile = given if isinstance(given, Profile) else read_profile(*as_paths([given]))  # type: ignore[list-item]
    if not profile.is_printer:
        kind = f"class {profile.device_class!r}, space {profile.colour_space.strip()!r}"
        raise InputError(
            f"is not an RGB printer profile, nor a gray one ({kind}); make one with `lattreg profile`", profile.name
        )
    return as_rgb_printer(profile)


def printer_profiles_in(folder: Path, with_gray: bool = True, with_damaged: bool = False) -> list[Path]:
    """`with_damaged` adds the files that are named as profiles, but do not even start as one."""
    found = []
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in SUFFIXES and path.is_file():
            header = read_header(path)
            is_damaged = not is_profile(header) and not path.name.startswith("._")  # macOS keeps attributes in ._NAME
            if is_rgb_printer(header) or (with_gray and is_gray_printer(header)) or (with_damaged and is_damaged):
                found.append(path)
    return found


def listed_profiles(given: ProfileLike | Iterable[ProfileLike] | None, with_damaged: bool = False) -> list[ProfileLike]:
    """Any number of profiles, not yet read. A folder stands for the printer profiles that it holds."""
    listed: list[ProfileLike] = []
    for item in as_list(given):
        is_folder = is_path(item) and Path(item).is_dir()
        found = printer_profiles_in(Path(item), with_damaged=with_damaged) if is_folder else [item]
        if not found:
            raise InputError("holds no RGB printer profile; name a folder of .icc or .icm files", item)
        listed += found
    if len(listed) > MAX_PROFILES:
        raise InputError(f"{len(listed)} profiles were given, and {MAX_PROFILES} is the limit; name fewer of them")
    return listed


def printer_profiles(given: ProfileLike | Iterable[ProfileLike] | None) -> list[Profile]:
    return [printer_profile(item) for item in listed_profiles(given)]


def _only_printer_profile() -> Path:
    # An RGB profile comes first, since gray working spaces such as Dot Gain 20% call themselves printers too.
    found = printer_profiles_in(Path(), with_gray=False) or printer_profiles_in(Path())
    if not found:
        raise InputError("no RGB printer profile in this folder; name one with -p, or make one with `lattreg profile`")
    if len(found) > 1:
        raise InputError(f"several printer profiles in this folder ({', '.join(map(str, found))}); choose one with -p")
    return found[0]
