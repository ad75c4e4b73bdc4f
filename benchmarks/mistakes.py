"""Which printing mistakes are caught, what the others cost, and how often a sound chart is doubted.

python -m benchmarks.mistakes caught [PROFILE...]    # each mistake in several sizes
python -m benchmarks.mistakes sound [PROFILE...]     # 200 charts with nothing wrong

The printers are simulated: the sample printer, and one for each RGB printer profile that is named. An error is the
mean ΔE76 between the fitted model and the sound printer, media-relative, over 1,000 colours.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from lattreg_cli import make_profile
from lattreg_cli.arrays import Array
from lattreg_cli.charts.patch_set import profiling_chart
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile, read_profile
from lattreg_cli.measurements import Patches
from lattreg_cli.measurements.pooling import pool
from lattreg_cli.model.base import Base
from lattreg_cli.screening.examination import Examination, examine
from sample_data import mistakes
from sample_data.mistakes import Printer, as_measured
from sample_data.printer import SimulatedPrinter

PATCHES, PAGE = 400, 200
SOUND_CHARTS, SOUND_SIZES, SOUND_NOISES = 200, (64, 100, 160, 260, 400), (0.1, 0.25, 0.5, 1.0)
ROW = np.arange(PATCHES)
STRIP, SECOND_PAGE, DOWN = (ROW // 20 == 7) * 1.0, (ROW >= PAGE) * 1.0, ROW / (PATCHES - 1)
TEST_RGB = quasi_random_rgb(1000)


@cache
def chart(count: int) -> Array:
    return profiling_chart(count).codes / 255


@dataclass(frozen=True)
class Shop:
    """A printer, and the charts that come from it."""

    name: str
    printer: Printer
    maker: Profile | None = None
    has_locations: bool = True

    @cached_property
    def profile(self) -> Profile:
        return self.maker or make_profile(self.measure(self.printer(chart(PATCHES)))).icc

    def measure(self, lab: Array, rgb: Array | None = None, file: str = "chart.csv") -> Patches:
        page = PAGE if self.has_locations else None
        return as_measured(chart(PATCHES) if rgb is None else rgb, lab, seed=len(lab), page=page, file=file)

    def spoil(self, mistake: Callable[..., Array], *size: object) -> Patches:
        return self.measure(mistake(self.printer, chart(PATCHES), *size))

    def managed(self, space: str, intent: str, where: Array | float = 1, profile_error: float = 0) -> Patches:
        """`profile_error` is the dot gain by which the printer has left the profile that the chart went through."""
        sent = mistakes.managed_rgb(chart(PATCHES), self.profile, space, intent)
        lab = mistakes.more_dot_gain(self.printer, sent, profile_error, (1, -0.5, 0.7))
        return self.measure(np.where(np.reshape(where, (-1, 1)), lab, self.printer(chart(PATCHES))))

    def drifted(self, gain: float) -> Patches:
        """An older chart, pooled with 100 patches from the printer as it is now."""
        older = self.measure(mistakes.more_dot_gain(self.printer, chart(PATCHES), gain, (0.5, -1, 0.3)), file="old.csv")
        return pool([older, self.measure(self.printer(chart(100)), chart(100), "new.csv")])

    def lone_misread(self, level: int, change: Array) -> Patches:
        """The chart with one white (level 1) or black (level 0), which is off by this Lab."""
        rgb = np.vstack([chart(PATCHES)[(chart(PATCHES) != level).any(axis=1)], [level] * 3])
        return self.measure(self.printer(rgb) + np.outer((rgb == level).all(axis=1), change), rgb)

    def error(self, examination: Examination) -> float:
        truth = to_relative(self.printer(TEST_RGB), self.printer(np.ones((1, 3)))[0])
        return float(delta_e76(examination.model.relative(TEST_RGB), truth).mean())


# For each mistake: the kind of finding that it should draw, its sizes from the smallest, and how to make it.
MISTAKES: dict[str, tuple[str, tuple[float, ...], Callable[[Shop, float], Patches]]] = {
    "sRGB, relative; profile off by dot gain": (
        "colour-managed",
        (0.1, 0.04, 0),
        lambda shop, size: shop.managed("sRGB", "relative", 1, size),
    ),
    "Adobe RGB, perceptual; the same": (
        "colour-managed",
        (0.1, 0.04, 0),
        lambda shop, size: shop.managed("Adobe RGB", "perceptual", 1, size),
    ),
    "Display P3 on page 2; the same": (
        "colour-managed",
        (0.1, 0),
        lambda shop, size: shop.managed("Display P3", "saturation", SECOND_PAGE, size),
    ),
    **{
        f"share of {name} lost": (
            "weak-ink",
            (0.1, 0.15, 0.25, 0.5, 1),
            lambda shop, size, ink=ink: shop.spoil(mistakes.less_ink, ink, size),
        )  # type: ignore[misc]
        for ink, name in enumerate(("cyan", "magenta", "yellow"))
    },
    "lifted on a strip; share of light lost": (
        "uneven",
        (0.05, 0.1, 0.5),
        lambda shop, size: shop.spoil(mistakes.lifted, size * STRIP),
    ),
    "page 2 wet; ΔE": ("uneven", (1, 1.5, 2, 8), lambda shop, size: shop.spoil(mistakes.wet, size * SECOND_PAGE)),
    "magenta fades down the chart": (
        "uneven",
        (0.02, 0.04, 0.1, 0.3),
        lambda shop, size: shop.spoil(mistakes.less_ink, 1, size * DOWN),
    ),
    "cyan clogs after a third": (
        "uneven",
        (0.02, 0.05, 0.2, 1),
        lambda shop, size: shop.spoil(mistakes.less_ink, 0, size * (DOWN > 1 / 3)),
    ),
    "dot gain grows down each page": (
        "uneven",
        (0.01, 0.02, 0.06),
        lambda shop, size: shop.spoil(mistakes.more_dot_gain, size * (ROW % PAGE) / PAGE),
    ),
    "share of ink that the paper holds": (
        "over-inked",
        (0.95, 0.9, 0.8, 0.6),
        lambda shop, size: shop.spoil(mistakes.over_inked, size),
    ),
    "drift between files; dot gain": ("drift", (0.007, 0.015, 0.03), Shop.drifted),
    "pages exchanged": (
        "misread",
        (1,),
        lambda shop, _: shop.measure(np.roll(shop.printer(chart(PATCHES)), PAGE, axis=0)),
    ),
    "only white; b*": ("misread", (2, 3, 4, 5, 8), lambda shop, size: shop.lone_misread(1, size * np.array([0, 0, 1]))),
    "only black; L*": ("misread", (3, 5, 8), lambda shop, size: shop.lone_misread(0, size * np.array([1, 0, 0]))),
}


def caught(shop: Shop, only: str, bases: list[Base], verbose: bool) -> None:
    print(
        f"\n{shop.name}: a sound chart's error is {shop.error(examine(shop.measure(shop.printer(chart(PATCHES))))):.2f}"
    )
    print(f"{'mistake':42}{'smallest caught':>16}{'worst silent':>14}{'worst corrected':>17}")
    for name, (kind, sizes, make) in MISTAKES.items():
        if only not in f"{name} {kind}":
            continue
        found, silent, corrected = [], [], []
        for size in sizes:
            examination = examine(make(shop, size), bases)
            severities = {finding.severity for finding in examination.findings if finding.kind == kind}
            found += [size] * bool(severities)
            silent += [shop.error(examination)] * (not examination.findings)
            is_corrected = severities == {"corrected"} or (kind == "drift" and severities == {"warning"})
            corrected += [shop.error(examination)] * is_corrected
            if verbose:
                notes = Counter(f"{finding.kind} {finding.severity}" for finding in examination.findings)
                print(
                    f"  {size}: error {shop.error(examination):.2f}", *(f"{n} × {note};" for note, n in notes.items())
                )
        worst = (f"{max(errors):.2f}" if errors else "-" for errors in (silent, corrected))
        print(f"{name:42}{found[0] if found else '-':>16}{next(worst):>14}{next(worst):>17}", flush=True)


def sound(shops: list[Shop]) -> None:
    random, outcomes = np.random.default_rng(0), Counter[str]()
    for seed in range(SOUND_CHARTS):
        shop, rgb = shops[seed % len(shops)], random.permutation(chart(int(random.choice(SOUND_SIZES))))
        patches = as_measured(rgb, shop.printer(rgb), random.choice(SOUND_NOISES), seed, random.choice([0, PAGE]))
        try:
            findings = examine(patches).findings
        except InputError as error:
            print(f"{shop.name}, {len(rgb)} patches: {error}")
            outcomes["refused"] += 1
            continue
        for finding in findings:
            print(f"{shop.name}, {len(rgb)} patches: {finding.seen}", flush=True)
        is_fatal = any(finding.severity == "fatal" for finding in findings)
        outcomes["refused" if is_fatal else "warned" if findings else "passed"] += 1
    print(
        f"Of {SOUND_CHARTS} sound charts, {outcomes['refused']} were refused and {outcomes['warned']} drew a finding."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["caught", "sound"])
    parser.add_argument("profiles", nargs="*", type=Path, metavar="PROFILE")
    parser.add_argument("--only", default="", help="try only the mistakes whose name or kind holds this text")
    parser.add_argument("--base", action="store_true", help="give the printer's own profile as a base")
    parser.add_argument("--no-locations", action="store_true", help="leave pages and strips out of the readings")
    parser.add_argument("--verbose", action="store_true", help="show the outcome for every size")
    arguments = parser.parse_args()
    shops = [Shop("sample printer", SimulatedPrinter().lab)]
    shops += [Shop(each.name, Base.of(each).predict, each) for each in map(read_profile, arguments.profiles)]
    if arguments.what == "sound":
        return sound(shops)
    for shop in shops:
        shop = replace(shop, has_locations=not arguments.no_locations)
        caught(shop, arguments.only, [Base.of(shop.profile)] * arguments.base, arguments.verbose)


if __name__ == "__main__":
    main()
