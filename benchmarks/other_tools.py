"""`lookup` against LittleCMS's transicc, `inspect` against ArgyllCMS's iccgamut, and how `lookup`'s work grows.

python -m benchmarks.other_tools PROFILE...
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

import lattreg_cli
from benchmarks.tables import print_table
from lattreg_cli.transform.cms import INTENTS

COLOURS = 300
RANGES = {"rgb": ("*sRGB", [0, 0, 0], [255, 255, 255]), "lab": ("*Lab", [0, -100, -100], [100, 100, 100])}
NAME_LENGTHS = (4_000, 40_000)  # characters; a line may have 50,000
LISTS = {
    "name,hex": ("name,hex", "#c8102e"),
    "no headings": ("Our colours", "#c8102e"),
    "name,R,G,B": ("name,R,G,B", "200,16,46"),
    "name,L,a,b": ("name,L,a,b", "50,20,-30"),
}


def worst_lookup(profile: Path, intents: list[str]) -> float:
    """In 8-bit levels, over sRGB and Lab colours, with black point compensation on and off."""
    worst = 0.0
    for space, intent, bpc in product(RANGES, intents, (False, True)):
        source, low, high = RANGES[space]
        colours = np.random.default_rng(0).uniform(low, high, (COLOURS, 3)).round(2)
        rows = [" ".join(map(str, colour)) for colour in colours]
        command = ["transicc", "-n", "-c0", f"-i{source}", f"-o{profile}", f"-t{INTENTS[intent]}"]
        if bpc:
            command.append("-b")
        answer = subprocess.run(command, input="\n".join(rows) + "\n", capture_output=True, text=True)
        theirs = np.array(answer.stdout.split(), float).reshape(-1, 3).clip(0, 255)
        ours = lattreg_cli.lookup([f"{space}:{row}" for row in rows], profile, intent=intent, bpc=bpc)
        worst = max(worst, np.abs(theirs - [colour.rgb for colour in ours.colours]).max())
    return worst


def iccgamut_volume(profile: Path) -> float:
    """NaN for a v4 profile, which ArgyllCMS 2 does not read."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(profile, Path(folder, "profile.icc"))
        report = subprocess.run(["iccgamut", "-v", copy], capture_output=True, text=True).stdout
    found = re.search(r"gamut is ([\d.]+)", report)
    return float(found[1]) if found else np.nan


def inspect_seconds(profile: Path) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "lattreg_cli", "inspect", profile], capture_output=True, check=True)
    return time.perf_counter() - start


def long_name_seconds(profile: Path, header: str, colour: str, length: int) -> float:
    """The CPU time to look up and lay out 100 colours, the first of which has a name of that length."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "colours.csv")
        path.write_text(f"{header}\n{'n' * length},{colour}\n" + f"Red,{colour}\n" * 99)
        start = time.process_time()
        str(lattreg_cli.lookup(path, profile))
        return time.process_time() - start


def main(paths: list[Path]) -> None:
    rows = []
    for path in paths:
        survey = lattreg_cli.inspect(path).profiles[0]
        usual = worst_lookup(path, ["perceptual", "relative", "saturation"])
        absolute = worst_lookup(path, ["absolute"])
        excess = survey.gamut_volume / iccgamut_volume(path) - 1
        volumes = [f"{survey.gamut_volume:,}", f"{excess:+.1%}"]
        rows.append([survey.description, f"{usual:.3f}", f"{absolute:.3f}", *volumes, inspect_seconds(path)])
    header = ["profile", "levels from transicc", "the same, absolute", "volume", "over iccgamut's", "inspect, s"]
    print_table("lookup and inspect beside transicc and iccgamut", header, rows)

    rows = [
        [name, *(long_name_seconds(paths[0], *form, length) for length in NAME_LENGTHS)] for name, form in LISTS.items()
    ]
    header = ["list", *(f"{length:,} characters" for length in NAME_LENGTHS)]
    print_table("CPU seconds for lookup, by the length of a colour's name", header, rows)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
