"""Rules for the command line that every command shares: repeated options, and what Windows's shells leave undone."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

import click

SHELL_EXPANDS_NAMES = os.name != "nt"


def refuse_repeated_options(command: click.Command, arguments: Sequence[str], parent: click.Context) -> None:
    """Refuse two different values for an option that takes one. Left alone, click would keep the last."""
    options = [param for param in command.params if isinstance(param, click.Option)]
    given = _values_as_typed(options, arguments)
    for option in options:
        values = given[option]
        if len(values) > 1 and not option.multiple:
            typed = values if option.is_flag else [f"{option.opts[-1]} {value}" for value in values]
            context = click.Context(command, parent, command.name)
            raise click.UsageError(f"both {typed[0]} and {typed[1]} were given; keep one of them", context)


def _values_as_typed(options: Sequence[click.Option], arguments: Sequence[str]) -> dict[click.Option, list[str]]:
    """Each option's distinct values, found by parsing with a copy of the command in which every option repeats."""
    copies: list[click.Parameter] = [click.Argument(["rest"], nargs=-1)]
    for number, option in enumerate(options):
        if not option.is_flag:
            copies.append(click.Option([f"values_{number}", *option.opts], multiple=True))
            continue
        copies.append(click.Option([f"on_{number}", *option.opts], is_flag=True))
        if option.secondary_opts:
            copies.append(click.Option([f"off_{number}", *option.secondary_opts], is_flag=True))
    copy = click.Command(None, params=copies, add_help_option=False)
    parsed = copy.make_context(None, list(arguments), resilient_parsing=True).params

    given = {}
    for number, option in enumerate(options):
        values = list(parsed.get(f"values_{number}") or ())
        if parsed.get(f"on_{number}"):
            values.append(option.opts[-1])
        if parsed.get(f"off_{number}"):
            values.append(option.secondary_opts[-1])
        given[option] = list(dict.fromkeys(values))
    return given


def expand_wildcards(_: click.Context, __: click.Parameter, names: Sequence[str | Path]) -> tuple[str | Path, ...]:
    """Callback of a list of files. On Windows it expands * and ?, which no name there can hold. Brackets are text."""
    if SHELL_EXPANDS_NAMES:
        return tuple(names)
    expanded: list[str | Path] = []
    for name in names:
        pattern = str(name).replace("[", "[[]")
        matches = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)
        expanded += [type(name)(match) for match in matches] or [name]
    return tuple(expanded)


class UserPath(click.Path):
    """A path, in which a leading ~ is the home folder on Windows too."""

    def split_envvar_value(self, rv: str) -> Sequence[str]:
        """An environment variable names one file, even for an option that can be repeated."""
        return [rv]

    def convert(self, value: str | os.PathLike[str], param: click.Parameter | None, ctx: click.Context | None) -> Path:
        path = Path(value)
        is_from_home = not SHELL_EXPANDS_NAMES and path.parts[:1] == ("~",)
        return path.expanduser() if is_from_home else path
