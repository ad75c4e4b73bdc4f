"""The earlier names, until their last users have moved to image_files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lattreg_cli.imaging import image_files
from lattreg_cli.imaging.image_files import FORMATS, open_image, output_format
from lattreg_cli.imaging.page import Page

__all__ = ["FORMATS", "open_image", "output_format", "write_image"]


def write_image(path: Path, pages: Sequence[Page], inputs: Sequence[Path], check: Any = None) -> None:
    image_files.write_image(
        image_files.image_output(path, "restored image", inputs[0], is_default=False, force=True), pages
    )
