"""The accuracy and speed of `lattreg profile`, beside ArgyllCMS's `colprof -qh` where that is installed.

Each tool runs as a whole process on the same patches, and its profile is scored through LittleCMS on test patches.
"Near neutrals" is the forward error in a* and b* on the test patches that have little chroma.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.argyll import ENVIRONMENT, colprof_command
from benchmarks.cases import add_folders, read_cases
from benchmarks.tables import print_table
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.icc.container import read_profile
from lattreg_cli.measurements import to_cgats
from lattreg_cli.quality.evaluation import chosen_rgb, predicted
from lattreg_cli.quality.traits import roughness
from lattreg_cli.transform.cms import convert, from_lab, to_lab
from lattreg_cli.transform.spaces import built_in

WIDE_GAMUT = "ProPhoto RGB"
NEAR_NEUTRAL = 8.0  # chroma
FIGURES = ("print", "print, 95%", "forward", "round trip", "near neutrals", "roughness", "ripple", "seconds")


def lattreg_command(patches, profile):
    profile.with_suffix(".txt").write_text(to_cgats(patches))
    return [sys.executable, "-m", "lattreg_cli", "profile", profile.with_suffix(".txt"), "-o", profile, "--force"]


def measure(case, command, path):
    """FIGURES for the profile that the command writes to `path`."""
    start = time.perf_counter()
    subprocess.run(command, env=ENVIRONMENT, check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    return [*figures(case, read_profile(path)), seconds]


def figures(case, profile):
    """All of FIGURES but the time."""
    paper = case.printer(np.ones((1, 3)))[0]

    def on_paper(rgb):
        return to_relative(case.printer(rgb), paper)

    printed = case.errors(chosen_rgb(case.test.lab, profile))
    misses = predicted(case.test.rgb, profile) - case.test.lab
    is_near_neutral = np.hypot(*to_relative(case.test.lab, paper)[:, 1:].T) < NEAR_NEUTRAL
    printable = to_lab(np.random.default_rng(0).random((5000, 3)), profile)
    return [
        printed.mean(),
        np.percentile(printed, 95),
        np.linalg.norm(misses, axis=1).mean(),
        delta_e76(to_lab(from_lab(printable, profile), profile), printable).mean(),
        np.hypot(*misses[is_near_neutral, 1:].T).mean(),
        roughness(profile, on_paper),
        ripple(profile),
    ]


def ripple(profile):
    """The RGB levels by which device values wander along a wide-gamut gradient, on average, in the worst intent.

    Each channel may turn twice for free. Every step against the best such course counts.
    """
    gradients = np.linspace(*np.random.default_rng(0).uniform(-0.2, 1.2, (2, 400, 3)).clip(0, 1), 129)
    worst = 0.0
    for intent in ("perceptual", "relative", "saturation"):
        steps = np.diff(255 * convert(gradients, built_in(WIDE_GAMUT), profile, intent).clip(0, 1), axis=0)
        # The least cost so far of being on each of three legs, for a course that starts up and one that starts down.
        directions = np.array([[1, -1], [-1, 1], [1, -1]])[..., None, None]
        costs = np.zeros((3, 2, *steps.shape[1:]))
        for step in steps:
            costs = np.minimum.accumulate(costs) + np.maximum(-directions * step, 0)
        worst = max(worst, costs.min(axis=(0, 1)).sum(axis=-1).mean())
    return worst


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-colprof", action="store_true", help="skip colprof, which takes most of the time")
    about = "also score another maker's profile of the patches in the folder called NAME"
    parser.add_argument("--beside", nargs=2, action="append", default=[], metavar=("NAME", "PROFILE"), help=about)
    add_folders(parser)
    given = parser.parse_args()
    rows, others, ratios = [], [], {}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "profile.icc")
        for case in read_cases(given.folders):
            ours = measure(case, lattreg_command(case.train, path), path)
            cells = [f"{value:.2f}" for value in ours]
            if shutil.which("colprof") and not given.no_colprof:
                theirs = measure(case, colprof_command(case.train.rgb, case.train.lab, path), path)
                cells = [f"{cell} ({value:.2f})" for cell, value in zip(cells, theirs, strict=True)]
                ratios.setdefault(case.kind, []).append(np.divide(ours, theirs))
            rows.append([case.name, len(case.train), *cells])
            for other in (Path(file) for name, file in given.beside if name == case.printer_name):
                pairs = zip(ours, figures(case, read_profile(other)), strict=False)
                others.append([case.name, other.name, *(f"{mine:.2f} ({its:.2f})" for mine, its in pairs)])
    print_table("ΔE76 and seconds: lattreg (colprof -qh)", ["printer", "patches", *FIGURES], rows)
    if others:
        print_table("ΔE76: lattreg (the other profile)", ["printer", "other profile", *FIGURES[:-1]], others)
    if ratios:
        means = [[kind, *(f"{r:.3f}" for r in np.exp(np.log(each).mean(axis=0)))] for kind, each in ratios.items()]
        print_table("lattreg / colprof, geometric mean", ["printers", *FIGURES], means)
        speedups = [1 / each[-1] for group in ratios.values() for each in group]
        print(f"\nlattreg is {min(speedups):.0f} to {max(speedups):.0f} times as fast.")


if __name__ == "__main__":
    main()
