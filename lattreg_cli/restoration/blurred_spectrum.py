"""Reading a blurred image's spectrum: whether the blur is there, how much noise there is, and what filter is best."""

import numpy as np

from lattreg_cli.regression.sic import Floats, filter_sic, pseudo_inverse
from lattreg_cli.restoration.blur import Blur
from lattreg_cli.restoration.deblur import ALPHAS, Regularisation
from lattreg_cli.restoration.spectrum import Visible, power_spectrum, response, roughness
from lattreg_cli.transform.pixels import Pixels

MAX_LEVEL = 0.4  # above it the blur takes too little away for noise to be told from texture
MIN_SIGNAL = 0.25  # the subspace holds the frequencies whose signal is about this share of the noise's power, or more
LENS_BLURS = np.array([0, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.8])  # a photograph's own softness, as Gaussians, in pixels
SOFTEST_LENS = 0.7  # as a share of the named Gaussian's size
CHANCE_MISFIT = 1.0  # the misfit that chance alone gives, times the square root of the number of pixels
ZERO_POWER = 1e-4  # a blur's response counts as zero where it leaves less than this share of the power


def _taper_length(reach: int, side: int) -> int:
    """In pixels. What lies under the window's taper is hardly measured, so a small picture gets a short one."""
    if reach == 0:
        return 0
    return max(min(48, side // 8), 8 * reach)


class BlurredSpectrum:
    """A blurred image's power, and what it tells of the noise and of each filter's error."""

    def __init__(self, image: Pixels, blur: Blur, visible: Visible = None) -> None:
        self.blur = blur
        self.measured = image[..., 0].size if visible is None else int(visible.sum())  # pixels
        down = _taper_length(blur.reach[0], image.shape[0])
        across = _taper_length(blur.reach[1], image.shape[1])
        power = power_spectrum(image, (down, across), visible)
        # The mean passes through every filter unchanged.
        self.power = power.ravel()[1:]
        self.response = response(blur.kernel(), power.shape).ravel()[1:]
        self.roughness = roughness(power.shape).ravel()[1:]
        self.octaves = np.log2(self.roughness / self.roughness.min())
        # A photograph's power falls about as 1 / roughness, so what the blur leaves of it goes as this.
        self.passed = self.response**2 / self.roughness

    def noise_floor(self) -> tuple[float, float]:
        """The noise's variance, and the level of `passed` at which the picture's power equals it.

        The noise is read just beyond that level, where a filter amplifies it most. Compression and demosaicing
        leave much less at the very highest frequencies, and too low a figure would ruin the picture.
        """
        order = np.argsort(self.passed)
        passed, power = self.passed[order], self.power[order]
        weights = 1 / self.roughness[order]  # how much a filter can amplify each frequency
        fewest = min(len(passed), max(200, len(passed) // 100))

        def band(low: float, high: float) -> slice:
            start, stop = np.searchsorted(passed, [low, high])
            stop = max(stop, fewest)
            return slice(min(start, stop - fewest), stop)

        def implied_variance(within: slice, level: float) -> float:
            """The noise's variance, if the power in this band is variance × (1 + passed / level)."""
            return float(np.average(power[within] / (1 + passed[within] / level), weights=weights[within]))

        for level in ALPHAS[ALPHAS < MAX_LEVEL]:
            variance = implied_variance(band(level / 300, level / 20), level)
            if implied_variance(band(level, 30 * level), level) <= variance:
                break
        return variance, float(level)

    def _noise_by_frequency(self, level: float) -> Floats:
        """The noise at the zeros of the blur, by octave, since JPEG leaves most of its own at low frequencies."""
        quiet = self.passed < level / 20
        bins = self.octaves[quiet].astype(int)
        counts, totals = np.bincount(bins), np.bincount(bins, self.power[quiet])
        known = np.flatnonzero(counts >= 100)
        return np.interp(self.octaves, known + 0.5, totals[known] / counts[known]) if len(known) else np.zeros(1)

    def blur_misfit(self, grain: float) -> float:
        """How much worse the spectrum fits a photograph with this blur than one with less, in log-likelihood.

        A photograph is modelled as a power law, softened by its own lens, plus white noise. The variance `grain` is
        added first. It masks the faint noise that compression leaves, which is not white.
        """
        # Frequencies are pooled by third of an octave, and by how many times the blur halves their power.
        attenuation = -np.log2(np.clip(self.response**2, 1e-6, 1))
        labels = (3 * self.octaves).astype(int) * 100 + attenuation.astype(int)
        _, bins = np.unique(labels, return_inverse=True)
        counts = np.bincount(bins)
        power = np.bincount(bins, self.power) / counts
        rough = np.bincount(bins, self.roughness) / counts
        blur_gain = np.bincount(bins, self.response**2) / counts
        weights = counts / np.sqrt(rough)

        amplitudes = np.logspace(-3, 7, 41)[:, None, None]
        exponents = np.linspace(0.5, 2, 7)[:, None]
        power_laws = amplitudes * rough**-exponents
        lenses = np.exp(-8 * np.outer(LENS_BLURS, np.arcsin(np.sqrt(rough / 8))) ** 2)

        def misfit(passed: Floats) -> float:  # Whittle's likelihood, at each shape's best scale
            shapes = 1 + passed * power_laws
            scales = np.average((power + grain) / shapes, axis=-1, weights=weights)
            return float(np.min(np.log(scales) + np.average(np.log(shapes), axis=-1, weights=weights)))

        # A lens nearly as soft as the named Gaussian would be that same blur, so it is left out of the alternatives.
        softest = SOFTEST_LENS * self.blur.size if self.blur.kind == "gaussian" else np.inf
        with_blur = min(map(misfit, blur_gain * lenses))
        without_blur = min(map(misfit, lenses[softest >= LENS_BLURS]))
        return with_blur - without_blur + CHANCE_MISFIT / self.measured**0.5

    def has_zeros(self) -> bool:
        """Whether the blur's response has zeros, where noise alone remains. Without them the noise is a guess."""
        return bool((self.response**2).min() < ZERO_POWER)

    def choose(self, variance: float, level: float, least_alpha: float) -> Regularisation | None:
        """The filter of least SIC, or None if that is no filter at all."""
        alphas = ALPHAS[least_alpha <= ALPHAS]
        noise = np.maximum(variance, self._noise_by_frequency(level))
        inverse = pseudo_inverse(self.response, np.sqrt(MIN_SIGNAL * level * self.roughness))
        errors = [
            filter_sic(self.power, self.response / (self.response**2 + alpha * self.roughness), inverse, noise)
            for alpha in alphas
        ]
        if filter_sic(self.power, np.ones_like(inverse), inverse, noise) <= min(errors):
            return None
        return Regularisation(self.blur, float(alphas[np.argmin(errors)]))
