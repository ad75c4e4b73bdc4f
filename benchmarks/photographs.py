"""How photographs print with each intent, and the fit of the numbers that describe typical photographs.

Give a folder of photographs and some printer profiles that lattreg made. A photograph whose name ends in _adobe is
read as Adobe RGB. Score on other photographs and printers than those that --fit was given.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.stats import gmean

from benchmarks.tables import print_table
from lattreg_cli import convert_image, tuning
from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.gamut_mapping.image_difference import SHADOWS_END, ImageDifference
from lattreg_cli.gamut_mapping.neighbourhoods import Neighbourhoods, joined
from lattreg_cli.gamut_mapping.picture import clip_of
from lattreg_cli.gamut_mapping.uniform_space import to_uniform
from lattreg_cli.icc.container import Profile, read_profile
from lattreg_cli.imaging.image_files import open_image
from lattreg_cli.imaging.neighbours import neighbourhoods_of
from lattreg_cli.profiling.perceptual import perceptual_map
from lattreg_cli.transform.cms import convert, from_lab, to_lab
from lattreg_cli.transform.spaces import built_in

FITTED = ("SATURATION_RARITY", "BRIGHTNESS_RARITY", "TYPICAL_CONTRAST", "SHEEN", "SPECKLE", "ADOBE_SHARE")
FACTORS = (2.0, 1.4)  # by which each number is tried larger and smaller, in one round each
PALENESS_POWER = 0.2  # of the mean ΔE in the fit's cost, since a pale print can have a small image difference
LEAST_SHADOWS = 1.03  # their contrast, over what black point compensation keeps


@dataclass(frozen=True)
class Photograph:
    pixels: Array  # RGB from 0 to 1
    space: Profile
    seen: Neighbourhoods

    @classmethod
    def read(cls, path: Path) -> "Photograph":
        space = built_in("Adobe RGB" if path.stem.endswith("_adobe") else "sRGB")
        with open_image(path) as pages, patch.object(tuning, "NEIGHBOURS", 10):
            return cls(pages[0].read() / 255, space, neighbourhoods_of(pages[0], space, 400))


def scores(seen: Neighbourhoods, printed: Array) -> Array:
    """The image difference, the mean ΔE76, and the contrast under L* 20, of a print of these neighbourhoods."""
    original, copy = (to_uniform(lab.reshape(-1, 3)).reshape(3, *lab.shape[:2]) for lab in (seen.lab, printed))
    difference, _ = ImageDifference(original, seen.weighing(1).weights)(copy)
    before, after = seen.lab[..., 0], printed[..., 0]
    is_dark = np.maximum(before[1:], before[:-1]) < SHADOWS_END
    shadows = (np.sign(np.diff(before, axis=0)) * np.diff(after, axis=0))[is_dark].sum()
    return np.array([difference, delta_e76(seen.lab, printed).mean(), shadows])


def against_relative(seen: Neighbourhoods, printer: Profile) -> Callable[[Array], Array]:
    """Gives the scores of some printer RGB, over those of the relative intent with black point compensation."""
    usual = scores(seen, to_lab(from_lab(seen.lab, printer, bpc=True), printer))
    return lambda rgb: scores(seen, to_lab(rgb, printer)) / usual


def fit(photographs: list[Photograph], printers: list[Profile]) -> None:
    """Coordinate descent, from the numbers in tuning.py."""
    seen = joined([photograph.seen for photograph in photographs])
    judged = [(printer, clip_of(printer), against_relative(seen, printer)) for printer in printers]

    def cost(numbers: dict[str, float]) -> float:
        with patch.multiple(tuning, **numbers):
            ratios = [judge(from_lab(perceptual_map(clip)(seen.lab), printer)) for printer, clip, judge in judged]
        difference, delta_e, shadows = np.transpose(ratios)
        return gmean(difference) * gmean(delta_e) ** PALENESS_POWER + max(LEAST_SHADOWS - shadows.min(), 0)

    best = {name: getattr(tuning, name) for name in FITTED}
    least = cost(best)
    for factor in FACTORS:
        for name in FITTED:
            for change in (factor, 1 / factor):
                trial = best | {name: best[name] * change}
                if (found := cost(trial)) < least - 0.001:
                    best, least = trial, found
                    break
    rows = [(name, f"{value:.2g}") for name, value in [*best.items(), ("cost", least)]]
    print_table("The numbers that describe typical photographs", ["number", "value"], rows)


def compare(photographs: list[Photograph], printers: list[Profile]) -> None:
    """Whole pictures, converted as `apply` converts them, and judged by FLIP, which nothing here is fitted to."""
    import flip_evaluator

    def flip(photograph: Photograph, printer: Profile, intent: str) -> float:
        rgb = convert_image(photograph.pixels, printer, source=photograph.space, intent=intent, depth=16) / 65535
        pair = ((photograph.pixels, photograph.space), (rgb, printer))
        original, printed = (convert(*each, built_in("sRGB")).clip(0, 1).astype(np.float32) for each in pair)
        return flip_evaluator.evaluate(original, printed, "LDR", applyMagma=False)[1]

    intents, rows = ("relative", "perceptual", "picture"), []
    for printer in printers:
        means = [np.mean([flip(photograph, printer, intent) for photograph in photographs]) for intent in intents]
        rows.append([Path(printer.name).stem, *(f"{mean:.3f}" for mean in means)])
    print_table("Mean FLIP error of printed photographs, by intent", ["printer", *intents], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of 8-bit JPEG photographs, about 800 pixels wide")
    parser.add_argument("profiles", type=Path, nargs="+")
    parser.add_argument("--fit", action="store_true", help="fit the numbers; otherwise score, with flip-evaluator")
    given = parser.parse_args()
    photographs = [Photograph.read(path) for path in sorted(given.folder.glob("*.jpg"))]
    (fit if given.fit else compare)(photographs, [read_profile(path) for path in given.profiles])


if __name__ == "__main__":
    main()
