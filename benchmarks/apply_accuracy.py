"""How far `lattreg apply` prints from unoptimised LittleCMS (`tificc -c0`), beside LittleCMS's own default link.

    python -m benchmarks.apply_accuracy PRINTER.icc... [--intent relative] [--photo PHOTO.jpg]

Figures are the mean and the 99th percentile of ΔE76, on 90,000 random 16-bit colours. Needs liblcms2-utils.
With --photo, that picture is also tagged as Display P3 and taken through each format of phones and the web. The
reference is then the format's own decoder, followed by `tificc -c0`. Needs libheif-examples, libavif-bin, webp and
libjxl-tools.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from benchmarks.apply_speed import LATTREG
from benchmarks.tables import print_table
from lattreg_cli.colour import delta_e76
from lattreg_cli.icc.container import read_profile
from lattreg_cli.transform.cms import INTENTS, to_lab
from lattreg_cli.transform.spaces import PROPHOTO_CHROMATICITIES, built_in, matrix_profile

SOURCES = [built_in(name) for name in ("sRGB", "Adobe RGB", "ProPhoto RGB")]
SOURCES.append(matrix_profile("linear ProPhoto", PROPHOTO_CHROMATICITIES, 1.0))
# How to make each format from IN, and how its own program decodes it to OUT.
FORMATS = {
    "HEIC 4:2:0": ("heic", "heif-enc -q 80 IN -o OUT", "heif-convert IN OUT"),
    "HEIC 4:4:4": ("heic", "heif-enc -q 80 -p chroma=444 IN -o OUT", "heif-convert IN OUT"),
    "AVIF": ("avif", "avifenc IN OUT", "avifdec IN OUT"),
    "WebP": ("webp", "cwebp -metadata icc IN -o OUT", "dwebp IN -o OUT"),
    "JPEG XL, lossless": ("jxl", "cjxl -d 0 -e 2 IN OUT", "djxl IN OUT"),
    "JPEG XL, lossy": ("jxl", "cjxl -d 1 -e 3 IN OUT", "djxl IN OUT"),
}


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def compare(image: Path, tiff: Path, printer: Path, intent: str) -> list[str]:
    """`tiff` holds the image's pixels, for LittleCMS."""
    output, profile = image.with_name("out.tif"), read_profile(printer)

    def printed(*command: object) -> np.ndarray:
        output.unlink(missing_ok=True)
        run(*command)
        return to_lab(tifffile.imread(output) / 65535, profile)

    tificc = ["tificc", "-w16", f"-t{INTENTS[intent]}", "-b", f"-o{printer}"]
    exact = printed(*tificc, "-c0", tiff, output)
    ours = printed(*LATTREG, "apply", image, "-p", printer, "--intent", intent, "--depth", 16, "-o", output)
    errors = delta_e76(ours, exact), delta_e76(printed(*tificc, tiff, output), exact)
    return [f"{each.mean():.3f} / {np.percentile(each, 99):.2f}" for each in errors]


def through_formats(photo: Path, tiff: Path) -> Iterator[tuple[str, Path]]:
    """Each format's name and file. Meanwhile `tiff` holds what the format's own decoder makes of it."""
    original, decoded, p3 = tiff.with_name("photo.png"), tiff.with_name("decoded.png"), built_in("Display P3").data
    with Image.open(photo) as image:
        image.convert("RGB").resize((600, 400)).save(original, icc_profile=p3)
    for name, (suffix, encode, decode) in FORMATS.items():
        coded = tiff.with_name(f"photo.{suffix}")
        for command, files in ((encode, {"IN": original, "OUT": coded}), (decode, {"IN": coded, "OUT": decoded})):
            run(*(files.get(word, word) for word in command.split()))
        with Image.open(decoded) as image:
            tifffile.imwrite(tiff, np.asarray(image.convert("RGB"), np.uint16) * 257, iccprofile=p3)
        yield name, coded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("printers", type=Path, nargs="+")
    parser.add_argument("--intent", choices=INTENTS, default="relative")
    parser.add_argument("--photo", type=Path)
    arguments = parser.parse_args()
    pixels = np.random.default_rng(0).integers(0, 65536, (300, 300, 3), np.uint16)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch, "in.tif")
        for printer in arguments.printers:
            for source in SOURCES:
                tifffile.imwrite(image, pixels, photometric="rgb", iccprofile=source.data)
                rows.append([printer.name, source.name, *compare(image, image, printer, arguments.intent)])
            for name, coded in through_formats(arguments.photo, image) if arguments.photo else ():
                rows.append([printer.name, name, *compare(coded, image, printer, arguments.intent)])
    title = "Printed ΔE76 of apply from unoptimised LittleCMS, as mean / 99th percentile"
    print_table(title, ["Printer", "Source", "lattreg", "LittleCMS's default"], rows)


if __name__ == "__main__":
    main()
