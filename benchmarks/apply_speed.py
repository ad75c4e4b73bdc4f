"""Times `lattreg apply` beside vips, cctiff, tificc and jpgicc, on real photographs enlarged to 24 MP with grain.

    python -m benchmarks.apply_speed PRINTER.icc LASER.icc PHOTOS [--only jpeg,png] [--files 1] [--huge]

PHOTOS is a folder of at least six JPEG photographs. LASER.icc is a profile of a printer with an uneven response,
which needs a finer link. Both profiles must be v2, for cctiff. The peers come from Debian's libvips-tools, argyll and
liblcms2-utils; one that is missing is left out. Every tool converts with the relative intent, keeps the format and the
depth, and writes JPEG at quality 98. The rows with a print size write JPEG, and their peer is `vips thumbnail` with an
output profile.
It needs 5 GB of scratch space, and 6 more with --huge.

The command and the peers are timed as whole processes. "Warm" is with a filled cache, as from the third run on, and
"cold" is with an empty cache. "Python" is `convert_images`, warm, in a process that has already imported it.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import lattreg_cli
from benchmarks.apply_inputs import Sort, huge_file, image_file, version_2
from benchmarks.tables import print_table
from lattreg_cli.imaging.page import JPEG_QUALITY
from lattreg_cli.transform.spaces import built_in

LATTREG = [sys.executable, "-m", "lattreg_cli"]
BATCH = 6
PEERS = ("vips", "cctiff", "tificc", "jpgicc")


class Row(NamedTuple):
    label: str
    sort: Sort
    print_size: tuple[str, int] | None = None  # for --size, with the pixels along its long side


ROWS = {
    "jpeg": Row("JPEG to JPEG", Sort("jpg")),
    "png": Row("PNG to PNG", Sort("png")),
    "tiff8": Row("8-bit TIFF", Sort()),
    "cmyk": Row("8-bit CMYK TIFF", Sort(cmyk=True)),
    "laser": Row("16-bit TIFF, into the laser's profile", Sort(depth=16)),
    "tiff16": Row("16-bit TIFF", Sort(depth=16)),
    "zip": Row("16-bit ZIP TIFF; only lattreg compresses its output", Sort(depth=16, zipped=True)),
    "small": Row("2 MP JPEG to JPEG", Sort("jpg", size=(1732, 1155))),
    "size": Row("JPEG to an 8 × 10 in JPEG", Sort("jpg"), ("8x10in", 3000)),
    "size4x6": Row("JPEG to a 4 × 6 in JPEG", Sort("jpg"), ("4x6in", 1800)),
    "size16": Row("16-bit TIFF to an 8 × 10 in JPEG", Sort(depth=16), ("8x10in", 3000)),
}


def peer_commands(image: Path, output: Path, row: Row, printer: Path, srgb: Path) -> dict[str, list]:
    sort, as_jpeg = row.sort, f"{output.with_suffix('.jpg')}[Q={JPEG_QUALITY}]"
    if row.print_size:
        return {"vips": ["vips", "thumbnail", image, as_jpeg, row.print_size[1], "--export-profile", printer]}
    is_jpeg = sort.suffix == "jpg"
    source = image if sort.cmyk else srgb  # cctiff can take a TIFF's own profile
    vips_options = ["--embedded", "--intent", "relative", "--black-point-compensation", "--depth", sort.depth]
    commands = {"vips": ["icc_transform", image, as_jpeg if is_jpeg else output, printer, *vips_options]}
    if sort.suffix != "png":
        quality = [f"-q{JPEG_QUALITY}"] if is_jpeg else []
        commands["cctiff"] = ["-N", *quality, "-ir", source, "-ir", printer, image, output]
        little_cms = "jpgicc" if is_jpeg else "tificc"
        commands[little_cms] = [*(quality or [f"-w{sort.depth}"]), f"-o{printer}", "-t1", "-b", image, output]
    return {name: [name, *arguments] for name, arguments in commands.items()}


def run_all(commands: list[list], at_once: int = 1, **environment: str) -> None:
    run = partial(subprocess.run, check=True, capture_output=True, env=os.environ | environment)
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(run, [list(map(str, command)) for command in commands]))


def measure(work: Callable[[], object], outputs: Path) -> tuple[float, int]:
    """The seconds that it takes, and the bytes that it writes."""
    outputs.mkdir()
    start = time.perf_counter()
    work()
    result = time.perf_counter() - start, sum(path.stat().st_size for path in outputs.glob("*.*"))
    shutil.rmtree(outputs)
    return result


def compare(name: str, files: int, scratch: Path, arguments: argparse.Namespace) -> list[str]:
    row, printer = ROWS[name], arguments.laser if name == "laser" else arguments.printer
    options = {"format": "jpg", "size": row.print_size[0]} if row.print_size else {"format": row.sort.suffix}
    inputs = [image_file(path, row.sort, arguments.keep or scratch) for path in photographs(arguments.photos)[:BATCH]]
    outputs, srgb = scratch / "out", scratch / "srgb.icc"
    srgb.write_bytes(version_2(built_in("sRGB")))

    def tools(images: list[Path]) -> dict[str, Callable[[], object]]:
        command = [*LATTREG, "apply", *images, "-p", printer, "-o", outputs]
        command += [f"--{option}={value}" for option, value in options.items()]
        each = [peer_commands(image, outputs / image.name, row, printer, srgb) for image in images]
        names = [name for name in each[0] if name in arguments.peers and shutil.which(name)]
        return {
            "warm": partial(run_all, [command]),
            "cold": partial(run_all, [command], LATTREG_CACHE=str(outputs / "cache")),
            "Python": partial(lattreg_cli.convert_images, images, printer, output=outputs, **options),
        } | {name: partial(run_all, [commands[name] for commands in each], arguments.at_once) for name in names}

    for _ in range(2):  # the first run stores the link, and the second the table for 8-bit colours
        measure(tools(inputs[:1])["Python"], outputs)
    os.sync()  # so that no tool pays for writing the inputs out
    results = defaultdict(list)
    for run in range(arguments.runs):  # the tools take turns, so that a busy moment falls on all alike
        for name, work in tools((inputs * arguments.runs)[run:][:files]).items():
            results[name].append(measure(work, outputs))
    ours, peers = list(results)[:3], list(results)[3:]
    seconds = {name: statistics.median(taken for taken, _ in values) for name, values in results.items()}
    fastest = min(peers, key=seconds.__getitem__)
    cells = [f"{seconds[name]:.2f} s, {seconds[fastest] / seconds[name]:.2f}×" for name in ours]
    sizes = ", ".join(f"{results['warm'][0][1] / results[name][0][1]:.2f} of {name}'s" for name in peers)
    return [row.label, str(files), f"{fastest}, {seconds[fastest]:.2f} s", *cells, sizes]


def photographs(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jpg"))


def huge(image: Path, printer: Path, *options: str) -> str:
    start = time.perf_counter()
    # A child starts with its parent's peak memory, so a small process in between does the measuring.
    script = "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    script += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    command = [sys.executable, "-c", script, *LATTREG, "apply", image, "-p", printer, *options]
    peak = int(subprocess.run(command, check=True, capture_output=True).stdout.split()[-1])
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    return f"One 500 MP, 16-bit TIFF: {time.perf_counter() - start:.1f} s, and {megabytes:.0f} MB at the peak."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("printer", "laser", "photos"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", default=",".join(ROWS), help="any of %(default)s")
    parser.add_argument(
        "--files", type=int, nargs="+", choices=range(1, BATCH + 1), default=[1, BATCH], help="the sizes of batch"
    )
    parser.add_argument("--runs", type=int, default=BATCH, help="each starts at the next photograph; the median counts")
    parser.add_argument("--peers", nargs="+", default=PEERS)
    parser.add_argument("--at-once", type=int, default=1, help="how many processes of a peer run side by side")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the inputs for the next run")
    parser.add_argument("--huge", action="store_true", help="also measure the memory that 500 MP take")
    arguments = parser.parse_args()
    if len(photographs(arguments.photos)) < BATCH:
        parser.error(f"{arguments.photos} holds fewer than {BATCH} .jpg files")
    compileall.compile_dir(Path(lattreg_cli.__file__).parent, quiet=1)  # as pip does when it installs
    header = ["Input", "Files", "Fastest peer", "Warm", "Cold", "Python", "Size of the output"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["LATTREG_CACHE"] = str(scratch / "cache")
        cases = [(row, files) for row in arguments.only.split(",") if row for files in arguments.files]
        rows = [compare(row, files, scratch, arguments) for row, files in cases]
        print_table("Speed of apply, and the fastest peer's time over lattreg's", header, rows)
        if arguments.huge:
            print(huge(huge_file(photographs(arguments.photos)[0], scratch), arguments.printer))


if __name__ == "__main__":
    main()
