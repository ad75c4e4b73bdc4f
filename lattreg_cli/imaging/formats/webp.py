"""Reading WebP, through Pillow."""

from functools import partial
from typing import Any, BinaryIO

import numpy as np
from PIL.WebPImagePlugin import WebPImageFile

from lattreg_cli.imaging.formats.whole_picture import check_still, whole_picture
from lattreg_cli.imaging.page import Page


def read_pages(file: BinaryIO) -> list[Page]:
    file.seek(0)
    image: Any = WebPImageFile(file)
    check_still(image.is_animated)
    return [whole_picture(image.size, len(image.mode), 8, partial(np.asarray, image), image.info)]
