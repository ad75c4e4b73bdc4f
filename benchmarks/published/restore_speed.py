"""Time and peak memory of `lattreg restore`, whole process, on a 16-bit RGB TIFF tiled from a photograph. Unix only."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage

from benchmarks.published.photographs import photograph
from benchmarks.tables import print_table
from lattreg_cli.restoration.blur import Blur


def write_degraded(path: Path, megapixels: float, blur: str | None, compression: str | None) -> None:
    tile = photograph("coffee", "RGB").astype(np.float32)
    if blur:  # mirrored tiles continue a blur with mirrored borders exactly
        tile = ndimage.correlate(tile, Blur.parse(blur).kernel()[..., None], mode="reflect")
    height = round((megapixels * 1e6 / 1.5) ** 0.5)
    image = np.pad(tile, [(0, height - 400), (0, height * 3 // 2 - 600), (0, 0)], mode="symmetric")
    image += (4 if blur else 30) * np.random.default_rng(0).standard_normal(image.shape, dtype=np.float32)
    tifffile.imwrite(path, (257 * image.clip(0, 255, out=image)).astype(np.uint16), compression=compression)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megapixels", type=float, default=24)
    parser.add_argument("--compression", choices=["zlib", "lzw"])
    given, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as maker:
        path = Path(folder, "image.tif")
        for blur in (None, "motion:15", "gaussian:1.5"):
            # Made in another process, since a child starts with its parent's peak memory.
            maker.submit(write_degraded, path, given.megapixels, blur, given.compression).result()
            command = [sys.executable, "-m", "lattreg_cli", "restore", path, *(["--blur", blur] if blur else [])]
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
            if status:
                raise SystemExit("lattreg restore failed")
            megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
            rows.append([blur or "noise", time.perf_counter() - start, round(megabytes)])
    print_table(f"restore: speed at {given.megapixels:g} MP, 16 bits", ["case", "seconds", "MB"], rows)


if __name__ == "__main__":
    main()
