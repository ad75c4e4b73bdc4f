"""Options for reading measurement files, shared by `profile` and `evaluate`."""

from collections.abc import Callable
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., object])

_OPTIONS = [
    click.option(
        "--condition",
        type=click.Choice(["M0", "M1", "M2", "M3"], case_sensitive=False),
        metavar="M0|M1|M2|M3",
        help="Which readings to use from a file that holds several.  [default: M1, else M2, else M0]",
    ),
    click.option(
        "--illuminant",
        metavar="LIGHT",
        help="The light that the print will hang in, for spectral readings: a name (D65, A, F11, LED-B3), a colour "
        "temperature (3000K), or a measured spectrum (.sp, CSV).  [default: D50]",
    ),
    click.option(
        "--uv",
        type=click.FloatRange(0, 1),
        metavar="SHARE",
        help="How far the paper's brighteners glow, from 0 (LED light, UV glass) to 1 (M1).  [default: as measured, "
        "or 0 for a light with no UV]",
    ),
    click.option(
        "--rgb-scale",
        type=click.IntRange(1, 65535),
        metavar="1|100|255|65535",
        help="The RGB value of paper white.  [default: worked out from the file]",
    ),
]


def measurement_options(command: Command) -> Command:
    """Adds the arguments `condition`, `illuminant`, `uv` and `rgb_scale`, as `read_measurements` takes them."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
