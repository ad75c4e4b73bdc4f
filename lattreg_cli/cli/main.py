"""The `lattreg` entry point.

Exit codes: 0 success, 1 bad input, 2 usage, 3 a failed check, and 128 plus the signal's number when it is stopped.
"""

import importlib
import pkgutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from lattreg_cli.cli import commands
from lattreg_cli.cli.arguments import expand_wildcards, refuse_repeated_options
from lattreg_cli.cli.output import accept_any_text, exit_if_failed, say
from lattreg_cli.errors import CheckFailed, InputError

# `kill`, a closed terminal, and Ctrl-Break on Windows. No system has all three.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class Commands(click.Group):
    """Loads only the command that was asked for, and turns expected failures into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        for param in command.params:
            if isinstance(param, click.Argument) and param.nargs == -1:
                param.callback = expand_wildcards
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeated_options(command, arguments, ctx)
        return name, command, arguments

    def main(self, *arguments: Any, **options: Any) -> Any:
        accept_any_text()
        with _unwinding_when_stopped():
            # On Windows, click would expand wildcards in every word, even in --notes "*".
            options["windows_expand_args"] = False
            return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CheckFailed as error:
            exit_if_failed(error.failures or [error.message])
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly on this
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error
        except KeyboardInterrupt:
            say("\nInterrupted.")
            sys.exit(128 + signal.SIGINT)


@contextmanager
def _unwinding_when_stopped() -> Iterator[None]:
    """Unwind on a signal as on Ctrl-C, so that half-written scratch files are removed."""
    is_main = threading.current_thread() is threading.main_thread()
    # A signal that is already ignored, as under nohup, stays ignored.
    caught = [number for number in _STOP_SIGNALS if is_main and signal.getsignal(number) == signal.SIG_DFL]

    def handle(handler: Any) -> None:
        for number in caught:
            signal.signal(number, handler)

    def stop(number: int, _: object) -> None:
        handle(signal.SIG_IGN)  # a closing terminal sends its signal twice, and the second would cut the tidying short
        sys.exit(128 + number)

    handle(stop)
    try:
        yield
    finally:
        handle(signal.SIG_DFL)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="lattreg", prog_name="lattreg")
def main() -> None:
    """Make, check and apply ICC profiles for RGB printers."""
