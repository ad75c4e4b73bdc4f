"""`lookup` against LittleCMS's transicc, and `inspect` against ArgyllCMS's iccgamut.

python -m benchmarks.other_tools PROFILE...
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import lattreg_cli
from lattreg_cli.transform.cms import INTENTS

COLOURS = 300
RANGES = {"rgb": ("*sRGB", [0, 0, 0], [255, 255, 255]), "lab": ("*Lab", [0, -100, -100], [100, 100, 100])}


def worst_lookup(profile: Path, intents: list[str]) -> float:
    """In 8-bit levels, over sRGB and Lab colours, with black point compensation on and off."""
    worst = 0.0
    for space, (source, low, high) in RANGES.items():
        rows = [" ".join(map(str, row)) for row in np.random.default_rng(0).uniform(low, high, (COLOURS, 3)).round(2)]
        for intent, number in ((intent, INTENTS[intent]) for intent in intents):
            for bpc in (False, True):
                command = ["transicc", "-n", "-c0", f"-i{source}", f"-o{profile}", f"-t{number}", *["-b"] * bpc]
                answer = subprocess.run(command, input="\n".join(rows) + "\n", capture_output=True, text=True)
                found = lattreg_cli.lookup([f"{space}:{row}" for row in rows], profile, intent=intent, bpc=bpc)
                theirs = np.array(answer.stdout.split(), float).reshape(-1, 3).clip(0, 255)
                worst = max(worst, np.abs(theirs - [colour.rgb for colour in found.colours]).max())
    return worst


def iccgamut_volume(profile: Path) -> float:
    """NaN for a v4 profile, which ArgyllCMS 2 does not read."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(profile, Path(folder, "profile.icc"))
        report = subprocess.run(["iccgamut", "-v", copy], capture_output=True, text=True).stdout
    return float(found[1]) if (found := re.search(r"gamut is ([\d.]+)", report)) else np.nan


def inspect_seconds(profile: Path) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "lattreg_cli", "inspect", profile], capture_output=True, check=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(f"{'levels':>7} {'absolute':>8} {'volume':>9} {'iccgamut':>9} {'seconds':>8}")
    for path in map(Path, sys.argv[1:]):
        survey = lattreg_cli.inspect(path).profiles[0]
        excess = survey.gamut_volume / iccgamut_volume(path) - 1
        usual, absolute = worst_lookup(path, ["perceptual", "relative", "saturation"]), worst_lookup(path, ["absolute"])
        figures = f"{usual:7.3f} {absolute:8.3f} {survey.gamut_volume:9,} {excess:+9.1%} {inspect_seconds(path):8.2f}"
        print(figures, survey.description)
