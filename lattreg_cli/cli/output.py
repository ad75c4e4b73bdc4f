"""Results go to stdout; messages and progress go to stderr."""

import codecs
import io
import json
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import click

from lattreg_cli.spelling import plain_spelling

EXIT_BAD_INPUT = 1
EXIT_GATE_FAILED = 3
_SPELL_PLAINLY = "lattreg-plain"


def accept_any_text() -> None:
    """Spell plainly whatever a stream's encoding lacks. On Windows, redirected output is written in a code page."""
    codecs.register_error(_SPELL_PLAINLY, _spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_SPELL_PLAINLY)


def _spelled(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return plain_spelling(error.object[error.start : error.end]) or "?", error.end


def show_result(as_json: bool, data: Mapping[str, Any], text: str) -> None:
    if as_json:
        click.echo(json.dumps(_plain(data), indent=2))
    elif text:
        click.echo(text)


def _plain(value: Any) -> Any:
    """Only what JSON has: arrays become lists, paths become text, and NaN and infinity become null."""
    match value.tolist() if hasattr(value, "tolist") else value:
        case Mapping() as entries:
            return {key: _plain(entry) for key, entry in entries.items()}
        case list() | tuple() as items:
            return [_plain(item) for item in items]
        case float() as number:
            return number if math.isfinite(number) else None
        case None | int() | str() as simple:
            return simple
    return str(value)


def say(message: str) -> None:
    click.echo(message, err=True)


def exit_if_failed(failures: Sequence[str]) -> None:
    for failure in failures:
        say(f"Failed: {failure}")
    if failures:
        sys.exit(EXIT_GATE_FAILED)


@contextmanager
def progress(length: int, label: str) -> Iterator[Callable[..., None]]:
    """A bar, on a terminal only. Yields `advance(steps, what_is_happening=None)`."""
    hidden = not sys.stderr.isatty()
    bar: Any
    with click.progressbar(
        length=length, label=label, file=sys.stderr, hidden=hidden, show_eta=False, item_show_func=lambda item: item
    ) as bar:
        yield bar.update
