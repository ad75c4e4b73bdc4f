"""Draws intents.png: a made-up picture, and proofs of it on a simulated matte paper. Run: python -m docs.intents"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.cases import build_unchecked
from lattreg_cli import convert_image
from lattreg_cli.measurements import Patches
from sample_data.generate import training_rgb
from sample_data.printer import SimulatedPrinter
from sample_data.scene import scene

WIDTH, HEIGHT, CAPTION, GAP = 400, 240, 24, 6


def main() -> None:
    rgb, matte = training_rgb(), SimulatedPrinter(paper=(96.0, -0.5, 2.0), black=(16.0, 0.8, 1.2))
    profile = build_unchecked(Patches(rgb, matte.measure(rgb), tuple(map(str, range(len(rgb)))))).profile
    picture = np.rint(255 * scene(2 * HEIGHT, 2 * WIDTH)).astype(np.uint8)
    panels = {"original": picture}
    for intent in ("relative", "perceptual", "picture"):
        panels[intent] = convert_image(picture, profile, intent=intent, proof=True)

    sheet = Image.new("RGB", (2 * WIDTH + GAP, 2 * (HEIGHT + CAPTION)), "white")
    for place, (name, pixels) in enumerate(panels.items()):
        left, top = place % 2 * (WIDTH + GAP), place // 2 * (HEIGHT + CAPTION)
        sheet.paste(Image.fromarray(pixels).reduce(2), (left, top))
        ImageDraw.Draw(sheet).text((left + 2, top + HEIGHT + 2), name, fill="black", font_size=15)
    sheet.save(Path(__file__).with_suffix(".png"), optimize=True)


if __name__ == "__main__":
    main()
