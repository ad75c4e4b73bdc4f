"""Quality gates and the report option, shared by `profile`, `evaluate` and `compare`."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lattreg_cli.cli.options import PATH
from lattreg_cli.quality.gates import Gates

_LIMITS = {"--max-mean": "mean", "--max-p95": "95th percentile", "--max-error": "largest"}


def _check_report(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    """`--report readings.csv`, with the report's name forgotten, must not write over the readings."""
    if path is not None and path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"{path} does not end in .html; give a name such as report.html")
    return path


report_option = click.option(
    "--report", type=PATH, metavar="FILE.html", callback=_check_report, help="Also write a self-contained report."
)


class _DeltaE(click.ParamType):
    name = "ΔE"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        limit = click.FLOAT.convert(value, param, ctx)
        if not 0 <= limit < math.inf:
            self.fail(f"{value} is no colour difference; give a number from 0 up, such as 1.5", param, ctx)
        return limit


def limit_option(flag: str, figure: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    text = f"Fail, with exit code 3, if the {figure} ΔE76 is over this."
    return click.option(flag, type=_DeltaE(), metavar="NUMBER", help=text)


def gate_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --max-mean, --max-p95 and --max-error, which arrive as the one argument `gates`."""

    @functools.wraps(command)
    def with_gates(max_mean: float | None, max_p95: float | None, max_error: float | None, **others: Any) -> None:
        command(gates=Gates(max_mean, max_p95, max_error), **others)

    decorated: Callable[..., None] = with_gates
    for flag, figure in reversed(_LIMITS.items()):
        decorated = limit_option(flag, figure)(decorated)
    return decorated
