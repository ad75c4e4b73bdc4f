"""How the time of a repeated `lattreg apply DIR -r --update` grows with the number of files.

    python -m benchmarks.apply_update PRINTER.icc [--files 200 2000]

Each order is a folder of two small JPEGs, with the same names in every folder, and their prints lie beside them.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.apply_speed import LATTREG
from benchmarks.tables import print_table

PER_ORDER = 2


def cpu_seconds(command: list) -> float:
    before = os.times()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def measure(files: int, printer: Path) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(files):
            order = Path(folder, f"order-{number // PER_ORDER}")
            order.mkdir(exist_ok=True)
            Image.new("RGB", (96, 64), number).save(order / f"{number % PER_ORDER}.jpg")
        command = [*LATTREG, "apply", folder, "-r", "--update", "-p", printer]
        return [cpu_seconds(command) for _ in ("first", "repeated")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("printer", type=Path)
    parser.add_argument("--files", type=int, nargs="+", default=[200, 2000])
    arguments = parser.parse_args()
    rows = [[files, *measure(files, arguments.printer)] for files in arguments.files]
    print_table("CPU seconds of apply --recursive --update", ["Files", "First run", "Repeated"], rows)


if __name__ == "__main__":
    main()
