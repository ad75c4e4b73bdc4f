"""Choosing a filter for an image, and applying it."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.restoration.averages import MovingAverage, choose_average
from lattreg_cli.restoration.blur import Blur
from lattreg_cli.restoration.blurred_spectrum import BlurredSpectrum
from lattreg_cli.restoration.deblur import Regularisation
from lattreg_cli.restoration.noise import BLOCK, NoiseBlocks, whole_blocks
from lattreg_cli.restoration.spectrum import Visible, power_spectrum
from lattreg_cli.transform.pixels import Pixels

Filter = MovingAverage | Regularisation

SMALLEST_SIDE = 16
GRAIN = 0.007  # the noise of any good photograph, as a share of its brightest value: under 2 levels of 255
MAX_MISFIT = 0.018  # in log-likelihood: if the named blur fits the spectrum worse than this, the picture is left alone
CERTAIN_MISFIT = -0.045  # and if it fits better than this, the blur is certain
GENTLE_ALPHA = 0.01  # the least α when the blur or the noise is uncertain
MAX_SIGMA = 1e9
LARGEST_VALUE = 1e12  # squares must fit in single precision


@dataclass(frozen=True)
class FilterChoice:
    """What is done to one picture, and why."""

    filter: Filter | None  # None leaves the image alone
    sigma: float  # the noise's standard deviation, in the image's levels
    estimated: bool  # whether sigma came from the image
    blur_absent: bool = False  # the image does not show the blur, and undoing it would only add echoes
    in_doubt: bool = False  # the image shows too little to tell noise from texture

    def __str__(self) -> str:
        if self.blur_absent:
            return "left unchanged, since it does not show the blur; check the kind, direction and size"
        if self.in_doubt and not (self.estimated and self.sigma):
            return "left unchanged, since too little of it is opaque to measure"
        if self.in_doubt:
            return (
                "left unchanged, since its noise cannot be told from fine detail; "
                f"if it is noisy, give a --sigma of up to {self.sigma:.3g}"
            )
        noise = f"noise sigma {self.sigma:.4g}, {'estimated' if self.estimated else 'given'}"
        return f"{self.filter or 'left unchanged, since no filter would improve it'} ({noise})"

    def as_data(self) -> dict[str, object]:
        return {
            "changed": self.filter is not None,
            **(self.filter.settings() if self.filter else {"filter": "none"}),
            "sigma": self.sigma,
            "sigma_estimated": self.estimated,
            "blur_absent": self.blur_absent,
            "in_doubt": self.in_doubt,
        }


def check_sigma(sigma: object) -> None:
    if sigma is not None and not (isinstance(sigma, Real) and 0 <= float(sigma) <= MAX_SIGMA):
        raise InputError("sigma must be a standard deviation of 0 or more, in the image's own levels")


def choose_filter(
    image: Pixels, blur: Blur | None = None, sigma: float | None = None, visible: Visible = None
) -> FilterChoice:
    """The filter of least SIC for the visible pixels. One serves all channels, so that edges grow no colour fringes."""
    height, width = (max(SMALLEST_SIDE, 6 * reach) for reach in (blur.reach if blur else (0, 0)))
    if image.shape[0] < height or image.shape[1] < width:
        raise InputError(f"is too small to choose a filter for; it must be at least {width} × {height} pixels")
    if image.dtype.kind == "f" and not np.abs([image.min(), image.max()]).max() < np.float64(LARGEST_VALUE):
        raise InputError("holds pixels that are not numbers, or are infinite; export it again without them")
    if visible is not None and whole_blocks(visible).sum() * BLOCK**2 < height * width:
        return FilterChoice(None, sigma or 0.0, sigma is None, in_doubt=True)
    seen = image if visible is None else image[visible][:, None]
    lowest = seen.min(axis=0).min(axis=0).astype(float)  # one axis at a time is several times quicker
    highest = seen.max(axis=0).max(axis=0).astype(float)
    if (lowest == highest).all():
        return FilterChoice(None, sigma or 0.0, sigma is None)  # one flat colour
    brightest = np.abs([lowest, highest]).max()
    if image.dtype.kind != "f":
        brightest = max(brightest, 255)  # rounding to whole levels adds as much noise to a dark picture as to any
    grain = (GRAIN * brightest) ** 2
    if blur is None:
        return _choose_for_noise(image, visible, sigma, grain)
    return _choose_for_blur(BlurredSpectrum(image, blur, visible), sigma, grain)


def _choose_for_noise(image: Pixels, visible: Visible, sigma: float | None, grain: float) -> FilterChoice:
    blocks = NoiseBlocks(image, visible)
    estimated = sigma is None
    variance, cautious = blocks.variance() if sigma is None else (sigma**2, sigma**2)
    if estimated and variance <= grain:
        return FilterChoice(None, variance**0.5, estimated)
    power = power_spectrum(image, visible=visible)
    kept = blocks.share_kept()
    best = choose_average(power, variance * kept)
    if not best.window:
        return FilterChoice(None, variance**0.5, estimated)
    if estimated and (cautious <= grain or not choose_average(power, cautious * kept).window):
        return FilterChoice(None, variance**0.5, estimated, in_doubt=True)
    return FilterChoice(best, variance**0.5, estimated)


def _choose_for_blur(spectrum: BlurredSpectrum, sigma: float | None, grain: float) -> FilterChoice:
    floor, level = spectrum.noise_floor()
    # Where the blur leaves nothing but noise, the image itself can show that a given sigma is too low.
    estimated = sigma is None or sigma**2 < 0.9 * floor
    # A given sigma that accounts for all the power at the blur's zeros confirms the blur.
    is_confirmed = sigma is not None and floor < 2 * sigma**2
    if sigma is None or estimated:
        sigma = floor**0.5
    misfit = -np.inf if is_confirmed else spectrum.blur_misfit(grain)
    if misfit > MAX_MISFIT:
        return FilterChoice(None, sigma, estimated, blur_absent=True)
    is_certain = misfit < CERTAIN_MISFIT and (spectrum.has_zeros() or not estimated)
    return FilterChoice(spectrum.choose(sigma**2, level, 0 if is_certain else GENTLE_ALPHA), sigma, estimated)


def apply_filter(image: Pixels, chosen: Filter) -> Pixels:
    """The filtered image, in the same type. Whole-number levels are rounded and clipped."""
    run = chosen.prepare(image.shape)
    result = np.empty_like(image)
    for channel in range(image.shape[2]):
        plane = run(image[..., channel].astype(np.float32))
        if image.dtype.kind != "f":
            limits = np.iinfo(image.dtype.name)
            np.clip(np.rint(plane, out=plane), limits.min, limits.max, out=plane)
        result[..., channel] = plane
    return result
