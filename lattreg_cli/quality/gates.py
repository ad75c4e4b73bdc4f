"""Limits on a profile's error, for scripts to stop on."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from math import inf
from numbers import Real
from typing import TYPE_CHECKING

from lattreg_cli.errors import InputError

if TYPE_CHECKING:  # the command line imports this module, and --help must not wait for numpy
    from lattreg_cli.quality.differences import ErrorStats


@dataclass(frozen=True)
class Gates:
    """Limits in ΔE76. Each holds for every direction that is checked."""

    max_mean: float | None = None
    max_p95: float | None = None
    max_error: float | None = None

    def __post_init__(self) -> None:
        for name, limit in asdict(self).items():
            if limit is not None and not (isinstance(limit, Real) and 0 <= float(limit) < inf):
                raise InputError(f"{name} is {limit!r}, which is no colour difference; give a number such as 1.5")

    def __bool__(self) -> bool:
        return (self.max_mean, self.max_p95, self.max_error) != (None, None, None)

    def failures(self, directions: Mapping[str, "ErrorStats"]) -> list[str]:
        """One sentence for each limit that is exceeded. `directions` is keyed by "forward" or "print"."""
        failures = []
        for direction, stats in directions.items():
            for figure, value, limit, option in (
                ("mean", stats.mean, self.max_mean, "--max-mean"),
                ("95th percentile", stats.p95, self.max_p95, "--max-p95"),
                ("largest", stats.max, self.max_error, "--max-error"),
            ):
                if limit is not None and not value <= limit:  # so that NaN fails too
                    error = f"the {figure} {direction} error, {value:.3f} ΔE76"
                    failures.append(f"{error}, is over the limit of {limit:g} ({option})")
        return failures
