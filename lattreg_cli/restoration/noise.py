"""The noise in a sharp image, measured in its quietest small blocks."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, special

from lattreg_cli.regression.sic import Floats
from lattreg_cli.restoration.spectrum import Visible
from lattreg_cli.transform.pixels import Pixels

BLOCK = 8
MAX_BLOCKS = 50_000  # a larger image is sampled evenly
MIN_BLOCKS = 300  # the quietest quarter is used, or up to a third to reach this many
MIN_KEPT = 0.25  # a block that clipping has left less of its noise is not used
MIN_USABLE = 0.25  # an image with a smaller share of usable blocks is a drawing
GRAIN_SHARE = 0.12  # of the variance found, this much may be the subject's own grain
MISSED_TEXTURE = 0.8  # as a share of the texture that was found in the finest band
FLOOR_SHARE = 0.05  # the share of the blocks, faintest first, that give an upper bound on the noise
TEXTURE_PENALTY = 20.0  # how strongly texture in the quietest blocks counts against a small image's estimate

_BAND = np.add.outer(np.arange(BLOCK), np.arange(BLOCK))
_COARSE = (_BAND > 0) & (_BAND < 5)
_FINER = (np.isin(_BAND, (5, 6)), np.isin(_BAND, (8, 9)), _BAND >= 11)
_UPPER_HALF = _BAND >= 7
_FINE_CELLS = _BAND[::2, ::2] >= 6  # of 2 × 2 frequencies each


def whole_blocks(visible: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each block, whether all its pixels are visible."""
    return np.asarray(_in_blocks(visible).all(axis=(1, 3, 4)))


def _in_blocks(image: np.ndarray) -> np.ndarray:
    rows, columns = image.shape[0] // BLOCK, image.shape[1] // BLOCK
    return image[: rows * BLOCK, : columns * BLOCK].reshape(rows, BLOCK, columns, BLOCK, -1)


class NoiseBlocks:
    """The wholly visible blocks of each channel, and the noise that they show."""

    def __init__(self, image: Pixels, visible: Visible = None) -> None:
        self.channels = image.shape[2]
        grid = _in_blocks(image)
        is_visible = np.ones((grid.shape[0], grid.shape[2])) if visible is None else whole_blocks(visible)
        rows, columns = np.nonzero(is_visible)
        count = len(rows) * self.channels
        place, channel = np.divmod(np.linspace(0, count - 1, min(count, MAX_BLOCKS), dtype=int), self.channels)
        self.blocks = grid[rows[place], :, columns[place], :, channel].astype(np.float32)
        clipped = ((self.blocks == self.blocks.min()) | (self.blocks == self.blocks.max())).mean(axis=(1, 2))
        # The share of its variance that Gaussian noise keeps when this share of it is clipped, to within 0.01.
        # A block of one value, such as a drawn border, holds no noise at all.
        self.kept = np.where(np.ptp(self.blocks, axis=(1, 2)) > 0, (1 - clipped) ** 1.55, 0)

    def share_kept(self) -> float:
        """The noise variance that is in the image, as a share of the variance before clipping."""
        return float(self.kept.mean())

    def variance(self) -> tuple[float, float]:
        """The noise's variance before clipping, and a cautious figure for it. Zero for a drawing, which is flat."""
        usable = self.kept > MIN_KEPT
        if usable.mean() < MIN_USABLE:
            return 0.0, 0.0
        power = fft.dctn(self.blocks[usable], axes=(1, 2), norm="ortho") ** 2 / self.kept[usable, None, None]
        # White noise is independent between bands, so picking blocks by one band does not bias the others.
        power = power[np.argsort(power[:, _COARSE].mean(axis=1))]
        bands = np.column_stack([power[:, band].mean(axis=1) for band in _FINER])
        count = max(len(bands) // 4, min(len(bands) // 3, MIN_BLOCKS), 1)
        quiet = bands[:count].mean(axis=0)
        wider = bands[: 3 * count].mean(axis=0)  # with some busier blocks, to compare with
        finest = float(quiet[-1])
        by_rise = _texture_by_rise(quiet, wider)
        standard_error = finest * _standard_error(_FINER[-1], count)
        # Too low a variance only filters less, so the larger measure of texture is taken.
        fine_texture = max(_texture_by_fall(quiet), by_rise) - standard_error
        variance = max(finest - max(fine_texture, 0), 0)
        # The photograph's own grain passes for noise, and the more texture there is, the more may have been missed.
        cautious = variance - max(GRAIN_SHARE * variance, MISSED_TEXTURE * by_rise) - standard_error
        # Noise is as strong in every block and in every direction, and texture is not.
        by_block = power[:, _UPPER_HALF].mean(axis=1)
        by_direction = power[:count].reshape(count, BLOCK // 2, 2, BLOCK // 2, 2).mean(axis=(0, 2, 4))[_FINE_CELLS]
        most = min(variance, _upper_bound(by_block, _UPPER_HALF.sum()), _upper_bound(by_direction, 4 * count))
        if min(cautious, most) <= 0:
            return variance, 0.0
        # A small image may have no smooth part at all. The sign is that even its quietest blocks are not white.
        texture = max(float(quiet[0]) / most - 1 - _standard_error(_FINER[0], count), 0)
        blocks_per_channel = len(power) / self.channels
        return variance, min(cautious, most) / (1 + TEXTURE_PENALTY * texture / blocks_per_channel**0.5)


def _standard_error(band: NDArray[np.bool_], blocks: int) -> float:
    """The relative standard error of a band's mean power, over this many blocks of noise."""
    return float(2 / (band.sum() * blocks)) ** 0.5


def _upper_bound(means: Floats, terms: int) -> float:
    """The most noise that the least of these means allow, if each is a mean of this many squared coefficients."""
    rank = max(1, round(FLOOR_SHARE * len(means)))
    share_below = (rank - 0.3) / (len(means) + 0.4)  # Benard's median rank
    return float(np.sort(means)[rank - 1] * terms / special.chdtri(terms, 1 - share_below))


def _texture_by_fall(quiet: Floats) -> float:
    """Texture in the finest band. It falls by a steady ratio from band to band, so the rest of the fall is a series."""
    first, second = float(quiet[0] - quiet[1]), max(float(quiet[1] - quiet[2]), 0)
    return second * (second / (first - second) if first > 2 * second else 1)


def _texture_by_rise(quiet: Floats, wider: Floats) -> float:
    """Texture in the finest band. Busier blocks add texture but no noise, which shows how it spreads over bands."""
    rise = wider - quiet
    share = np.clip(rise[-1] / rise[0], 0, 0.5) if rise[0] > 0 else 0
    return float((quiet[0] - quiet[-1]) * share / (1 - share))
