"""The options that `apply` shares with `export` and `restore`."""

import os
from pathlib import Path

import click

intent_option = click.option(
    "--intent",
    type=click.Choice(["perceptual", "relative", "saturation", "absolute"], case_sensitive=False),
    default="relative",
    show_default=True,
    help="Rendering intent.",
)
bpc_option = click.option(
    "--bpc/--no-bpc", default=True, show_default=True, help="Black point compensation (never used with absolute)."
)
SOURCE_CHOICES = "an ICC profile, or sRGB, AdobeRGB, ProPhoto or DisplayP3"


def destination(output: str | None, images: tuple[Path, ...]) -> tuple[Path | None, Path | None]:
    """The folder or the file that -o names."""
    from lattreg_cli.imaging.image_files import FORMATS

    if output is None:
        return None, None
    if not output:
        raise click.UsageError("-o is empty; give a file or a folder")
    path = Path(output)
    several = len(images) > 1 or images[0].is_dir()
    if path.is_dir() or output.endswith(("/", os.sep)) or not (path.suffix or path.exists()):
        return path, None
    if several and (path.suffix.lower() in FORMATS or path.exists()):
        raise click.UsageError(f"-o {output} is one file, but there are several images; give a folder")
    return (path, None) if several else (None, path)
