"""Sugiyama & Ogawa's two experiments: first as the slides set them, then as `lattreg restore` meets them.

The photographs ship with scikit-image, and all noise and blur is simulated. The slides give neither their scale factor
nor their weights, so factors of 1 and 1.5 and the weights of `restoration.averages` are used. The slides' blur is
singular at any width that 3 or 5 divides, so SIC uses its pseudo-inverse. The cases for `lattreg restore` are harder:
the pixels are clipped to 8 bits, and the blur brings in light from beyond the frame.
"""

import argparse
from collections.abc import Sequence

import numpy as np

from benchmarks.published.photographs import NAMES, blurred, eight_bit, noisy, photograph, squared_error
from benchmarks.tables import print_table
from lattreg_cli.regression.sic import filter_sic, pseudo_inverse
from lattreg_cli.restoration.averages import AVERAGES, choose_average
from lattreg_cli.restoration.blur import Blur
from lattreg_cli.restoration.choice import Filter, apply_filter, choose_filter
from lattreg_cli.restoration.deblur import ALPHAS, Regularisation
from lattreg_cli.restoration.spectrum import power_spectrum

NOISE_SIGMA, BLUR_SIGMA = 30.0, 4.0  # slides 9 and 15
SLIDES_ALPHAS = 10.0 ** np.arange(-5, 4)


def scaling_experiment(original: np.ndarray, factor: float) -> list[object]:
    """Slides 9 to 14. The filter is A⁻¹ times a moving average, so the image and its noise are first scaled back."""
    observed = noisy(factor * original, NOISE_SIGMA)
    errors = {average: squared_error(apply_filter(observed / factor, average), original) for average in AVERAGES}
    chosen = choose_average(power_spectrum(observed / factor), (NOISE_SIGMA / factor) ** 2)
    best = min(errors, key=errors.__getitem__)
    names = [f"{average.weights} {average.window}" for average in (chosen, best)]
    return [squared_error(observed, original), *names, errors[chosen], errors[chosen] / errors[best]]


def rival_criteria(power: np.ndarray, hat: np.ndarray, variance: float) -> dict[str, float]:
    """Slide 16. `hat` holds the eigenvalues of AX, which is circulant, so every pixel has the same leverage."""
    residual, leverage, count = np.mean((1 - hat) ** 2 * power), hat.mean(), power.size
    confidence = 1 - np.sqrt(leverage * (1 - np.log(leverage)) + np.log(count) / (2 * count))
    return {
        "C_L": residual + 2 * variance * leverage - variance,
        "CV": residual / (1 - leverage) ** 2,
        "NIC": residual * (1 + 2 * leverage),
        "ABIC": np.log(np.mean((1 - hat) * power)) - np.mean(np.log(1 - hat)),
        "VM": residual / confidence if confidence > 0 else np.inf,
    }


def blur_experiment(original: np.ndarray) -> dict[str, float]:
    """Slides 15 to 17, with a blur that wraps and X = (AᵀA + αI)⁻¹Aᵀ. Each criterion's error over the best α's."""
    truth = np.fft.fft(original[..., 0], norm="ortho")
    operator = np.cos(2 * np.pi * np.outer(np.fft.fftfreq(truth.shape[1]), np.arange(-7, 8))).mean(axis=1)
    observed = np.fft.fft(noisy(np.fft.ifft(operator * truth, norm="ortho").real, BLUR_SIGMA), norm="ortho")
    power, errors, scores = np.abs(observed) ** 2, [], []
    for alpha in SLIDES_ALPHAS:
        estimator = operator / (operator**2 + alpha)
        errors.append(np.mean(np.abs(estimator * observed - truth) ** 2))
        ours = filter_sic(power, estimator, pseudo_inverse(operator), BLUR_SIGMA**2)
        scores.append({"SIC": ours, **rival_criteria(power, operator * estimator, BLUR_SIGMA**2)})
    ratios = {name: errors[np.argmin([score[name] for score in scores])] / min(errors) for name in scores[0]}
    return {"best error": min(errors), **ratios}


def restore_experiment(scene: np.ndarray, blur: Blur | None, sigma: float) -> dict[str, float]:
    """The product's own choice, on an image rounded and clipped to 8 bits."""
    original, soft = blurred(scene, blur) if blur else (scene, scene)
    observed = eight_bit(noisy(soft, sigma))
    candidates: Sequence[Filter] = [Regularisation(blur, float(alpha)) for alpha in ALPHAS] if blur else AVERAGES
    errors = {None: squared_error(observed, original)} | {
        candidate: squared_error(apply_filter(observed, candidate), original) for candidate in candidates
    }
    best, estimated = min(errors.values()), choose_filter(observed, blur)
    return {
        "input error": errors[None],
        "best error": best,
        "σ given": errors[choose_filter(observed, blur, sigma).filter] / best,
        "σ 20% low": errors[choose_filter(observed, blur, 0.8 * sigma).filter] / best,
        "σ estimated": errors[estimated.filter] / best,
        "the estimate": estimated.sigma,
        "over input": errors[estimated.filter] / errors[None],
    }


def print_figures(title: str, figures: dict[str, dict[str, float]]) -> None:
    columns = np.array([list(row.values()) for row in figures.values()])
    rows = [[name, *row] for name, row in zip(figures, columns, strict=True)]
    rows += [["mean", *columns.mean(axis=0)], ["largest", *columns.max(axis=0)]]
    print_table(title, ["photograph", *next(iter(figures.values()))], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="three photographs instead of twelve")
    scenes = {name: photograph(name) for name in NAMES[: 3 if parser.parse_args().quick else None]}
    for factor in (1.0, 1.5):  # the slides do not give theirs
        rows = [[name, *scaling_experiment(scene, factor)] for name, scene in scenes.items()]
        header = ["photograph", "input error", "SIC's choice", "best", "error", "over best"]
        print_table(f"Slides: scaling by {factor}, noise variance 900", header, rows)
    figures = {f"{name} ({scene.shape[1]} wide)": blur_experiment(scene) for name, scene in scenes.items()}
    print_figures("Slides: 15-pixel blur, noise variance 16. Error over the best candidate's", figures)
    noises = [(None, sigma) for sigma in (NOISE_SIGMA, 10.0, 5.0)]
    for blur, sigma in (*noises, (Blur("motion", 15), BLUR_SIGMA), (Blur("gaussian", 1.5), BLUR_SIGMA)):
        figures = {name: restore_experiment(scene, blur, sigma) for name, scene in scenes.items()}
        print_figures(f"restore: blur {blur}, σ {sigma:g}. Error over the best candidate's", figures)


if __name__ == "__main__":
    main()
