"""Reading a blurred image's spectrum: whether the blur is there, how much noise there is, and what filter is best."""

import numpy as np

from lattreg_cli.regression.sic import Floats, filter_sic, pseudo_inverse
from lattreg_cli.restoration.blur import Blur
from lattreg_cli.restoration.deblur import ALPHAS, Regularisation
from lattreg_cli.restoration.spectrum import Mask, Pixels, power_spectrum, response, roughness

HIGHEST_LEVEL = 0.4  # above it the blur takes too little away for noise to be told from texture
LEAST_SIGNAL = 0.25  # the subspace holds the frequencies whose signal is about this share of the noise's power, or more
LENS_BLURS = np.array([0, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.8])  # a photograph's own softness, as Gaussians, in pixels
SOFTEST_RIVAL = 0.7  # as a share of the named Gaussian's size
CHANCE_MISFIT = 1.0  # over the root of the number of pixels, it is added to the doubt
EMPTIED = 1e-4  # a blur has emptied the frequencies at which it leaves less than this share of the power


class BlurredSpectrum:
    """A blurred image's power, and what it tells of the noise and of each filter's error."""

    def __init__(self, image: Pixels, blur: Blur, visible: Mask = None) -> None:
        self.blur = blur
        self.measured = image[..., 0].size if visible is None else int(visible.sum())  # pixels
        # What lies under the fade is hardly measured, so a small picture gets a short one.
        sides = zip(blur.reach, image.shape, strict=False)
        down, across = (reach and max(min(48, side // 8), 8 * reach) for reach, side in sides)
        power = power_spectrum(image, (down, across), visible)
        # The mean passes through every filter unchanged.
        self.power = power.ravel()[1:]
        self.response = response(blur.kernel(), power.shape).ravel()[1:]
        self.roughness = roughness(power.shape).ravel()[1:]
        self.octaves = np.log2(self.roughness / self.roughness.min())
        # A photograph's power falls about as 1 / roughness, so what the blur leaves of it goes as this.
        self.passed = self.response**2 / self.roughness

    def noise_floor(self) -> tuple[float, float]:
        """The noise's variance, and the level of `passed` at which the picture sinks under it.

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

        for level in ALPHAS[ALPHAS < HIGHEST_LEVEL]:
            quiet, loud = band(level / 300, level / 20), band(level, 30 * level)
            variance = float(np.average(power[quiet] / (1 + passed[quiet] / level), weights=weights[quiet]))
            if np.average(power[loud] / (1 + passed[loud] / level), weights=weights[loud]) <= variance:
                break
        return variance, float(level)

    def _noise_by_frequency(self, level: float) -> Floats:
        """The noise found in the blur's gaps, octave by octave: JPEG leaves most of its own at low frequencies."""
        quiet = self.passed < level / 20
        bins = self.octaves[quiet].astype(int)
        counts, totals = np.bincount(bins), np.bincount(bins, self.power[quiet])
        known = np.flatnonzero(counts >= 100)
        return np.interp(self.octaves, known + 0.5, totals[known] / counts[known]) if len(known) else np.zeros(1)

    def doubt(self, grain: float) -> float:
        """How much worse the spectrum fits a photograph with this blur than one with less, in log-likelihood.

        A photograph is modelled as a power law, softened by its own lens, plus white noise. The variance `grain` is
        added first. It drowns the faint noise that compression leaves, which is not white.
        """
        depths = -np.log2(np.clip(self.response**2, 1e-6, 1))
        bins = np.unique((3 * self.octaves).astype(int) * 100 + depths.astype(int), return_inverse=True)[1]
        counts = np.bincount(bins)
        power, rough, kept = (np.bincount(bins, v) / counts for v in (self.power, self.roughness, self.response**2))
        weights = counts / np.sqrt(rough)
        laws = np.logspace(-3, 7, 41)[:, None, None] * rough ** -np.linspace(0.5, 2, 7)[:, None]
        lenses = np.exp(-8 * np.outer(LENS_BLURS, np.arcsin(np.sqrt(rough / 8))) ** 2)

        def misfit(passed: Floats) -> float:  # Whittle's likelihood, at each shape's best scale
            shapes = 1 + passed * laws
            scales = np.average((power + grain) / shapes, axis=-1, weights=weights)
            return float(np.min(np.log(scales) + np.average(np.log(shapes), axis=-1, weights=weights)))

        # A lens nearly as soft as a named Gaussian is that blur, and no rival to it.
        softest = SOFTEST_RIVAL * self.blur.size if self.blur.kind == "gaussian" else np.inf
        excess = min(map(misfit, kept * lenses)) - min(map(misfit, lenses[softest >= LENS_BLURS]))
        return excess + CHANCE_MISFIT / self.measured**0.5

    def has_gaps(self) -> bool:
        """Whether the blur empties any frequency. A slight one does not, and then the noise is only a guess."""
        return bool((self.response**2).min() < EMPTIED)

    def choose(self, variance: float, level: float, least_alpha: float) -> Regularisation | None:
        """The filter of least SIC, or None if that is no filter at all."""
        alphas = ALPHAS[least_alpha <= ALPHAS]
        noise = np.maximum(variance, self._noise_by_frequency(level))
        inverse = pseudo_inverse(self.response, np.sqrt(LEAST_SIGNAL * level * self.roughness))
        errors = [
            filter_sic(self.power, self.response / (self.response**2 + alpha * self.roughness), inverse, noise)
            for alpha in alphas
        ]
        if filter_sic(self.power, np.ones_like(inverse), inverse, noise) <= min(errors):
            return None
        return Regularisation(self.blur, float(alphas[np.argmin(errors)]))
