"""How closely one printer, with `apply --simulate`, matches another's prints of photographs.

Each printer is a folder of train.* and test.* readings. Its profile is built from the first, and a spline through both
stands in for printing. Colours are relative to each paper.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.cases import Case, read_case
from benchmarks.photographs import Photograph
from benchmarks.tables import print_table
from lattreg_cli import convert_image, make_profile
from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76, to_relative

STRIDE = 16  # between the pixels that are compared


def on_paper(case: Case, rgb: Array) -> Array:
    return to_relative(case.printer(rgb.reshape(-1, 3)), case.printer(np.ones((1, 3)))[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("photos", "printer", "other"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    cases = [read_case(folder) for folder in (given.printer, given.other)]
    ours, theirs = (make_profile(sorted(folder.glob("train.*"))) for folder in (given.printer, given.other))
    errors = []
    for path in sorted(given.photos.glob("*.jpg")):
        photograph = Photograph.read(path)
        pixels, space = photograph.pixels[::STRIDE, ::STRIDE], photograph.space
        wanted = on_paper(cases[1], convert_image(pixels, theirs, source=space))
        prints = [convert_image(pixels, ours, source=space, simulate=other) for other in (None, theirs)]
        errors.append([delta_e76(on_paper(cases[0], rgb), wanted).mean() for rgb in prints])
    rows = zip(("without --simulate", "with --simulate"), np.mean(errors, axis=0), np.max(errors, axis=0), strict=True)
    print_table("Mean ΔE76 between two printers' prints", ["", "all photographs", "the worst one"], rows)


if __name__ == "__main__":
    main()
