"""Prints and measures a chart on the simulated printer: python -m sample_data.measure CHART.csv READINGS.csv"""

import csv
import sys
import zlib
from pathlib import Path

import numpy as np

from sample_data.gray_mode import SimulatedGrayMode
from sample_data.printer import SimulatedPrinter


def measure_chart(chart: Path, readings: Path, printer: SimulatedPrinter = SimulatedPrinter()) -> None:  # noqa: B008
    """Write the CSV of `lattreg chart` again with L, a and b filled in. Each file gets noise of its own.

    A chart that has only grays is printed in the black-and-white mode.
    """
    text = chart.read_text()
    rows = list(csv.DictReader(text.splitlines()))
    rgb = np.array([[float(row[channel]) for channel in "RGB"] for row in rows]) / 255
    mode = printer if np.ptp(rgb, axis=1).any() else SimulatedGrayMode()
    for row, lab in zip(rows, mode.measure(rgb, zlib.crc32((text + readings.name).encode())), strict=True):
        row.update(zip("Lab", (f"{value:.2f}" for value in lab), strict=True))
    with readings.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    measure_chart(*map(Path, sys.argv[1:]))
