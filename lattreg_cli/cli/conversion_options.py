"""The options that `apply` shares with `export` and `restore`."""

from pathlib import Path

import click

from lattreg_cli.errors import InputError

_ICC_INTENTS = ["perceptual", "relative", "saturation", "absolute"]

intent_option = click.option(
    "--intent",
    type=click.Choice(_ICC_INTENTS, case_sensitive=False),
    default="relative",
    show_default=True,
    help="Rendering intent.",
)
image_intent_option = click.option(
    "--intent",
    type=click.Choice([*_ICC_INTENTS, "picture"], case_sensitive=False),
    default="relative",
    show_default=True,
    help="Rendering intent. With picture, the conversion is fitted to the picture's own colours and contrasts.",
)
bpc_option = click.option(
    "--bpc/--no-bpc", default=True, show_default=True, help="Black point compensation (never used with absolute)."
)
SOURCE_CHOICES = "an ICC profile, or sRGB, AdobeRGB, ProPhoto or DisplayP3"


def check_destination(output: str | None, images: tuple[Path, ...]) -> None:
    """An -o that is empty, or is one file for several images, is a mistake of usage."""
    from lattreg_cli.imaging.naming import split_output

    try:
        split_output(output, len(images) > 1 or images[0].is_dir())
    except InputError as error:
        raise click.UsageError(str(error)) from error
