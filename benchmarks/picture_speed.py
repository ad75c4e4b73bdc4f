"""Times `lattreg apply --intent picture` beside ArgyllCMS's link for one picture, on a photograph enlarged to 24 MP.

ArgyllCMS runs tiffgamut, collink -qm -G and cctiff. The profile must be v2. --huge needs 6 GB of scratch space.
"""

import argparse
import statistics
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.apply_inputs import Sort, huge_file, image_file, version_2
from benchmarks.apply_speed import LATTREG, huge, measure, run_all
from benchmarks.tables import print_table
from lattreg_cli.transform.spaces import built_in

SORTS = {"16-bit TIFF": Sort(depth=16), "JPEG": Sort("jpg")}
RUNS = 5  # of lattreg, whose median counts; ArgyllCMS runs once


def argyll_commands(image: Path, printer: Path, outputs: Path) -> list[list]:
    srgb, link, gamut = image.with_name("srgb.icc"), outputs / "link.icc", outputs / "picture.gam"
    srgb.write_bytes(version_2(built_in("sRGB")))
    return [
        ["tiffgamut", "-pj", "-cmt", "-O", gamut, srgb, image],
        ["collink", "-qm", "-G", gamut, "-ip", "-cmt", "-dpp", srgb, printer, link],
        ["cctiff", "-N", link, image, outputs / image.name],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("printer", type=Path)
    parser.add_argument("photograph", type=Path)
    parser.add_argument("--huge", action="store_true", help="also measure the memory that 500 MP take")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, outputs, rows = Path(name), Path(name, "out"), []
        for label, sort in SORTS.items():
            image = image_file(given.photograph, sort, scratch)
            command = [*LATTREG, "apply", image, "-p", given.printer, "--intent=picture", "-o", outputs / image.name]
            ours = statistics.median(measure(partial(run_all, [command]), outputs)[0] for _ in range(RUNS))
            theirs, _ = measure(partial(run_all, argyll_commands(image, given.printer, outputs)), outputs)
            rows.append([label, ours, theirs, theirs / ours])
        print_table("Seconds for the picture intent, on 24 MP", ["input", "lattreg", "ArgyllCMS", "ratio"], rows)
        if given.huge:
            print(huge(huge_file(given.photograph, scratch), given.printer, "--intent=picture"))


if __name__ == "__main__":
    main()
