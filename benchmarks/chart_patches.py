"""How good a profile each kind of chart gives on simulated printers.

    python -m benchmarks.chart_patches PRINTER.icc=NOISE... [--only TRIAL...] [--prints 3]

Each printer is a profile's own RGB→Lab table. NOISE is the standard deviation added to L*, a* and b*. A figure is the
mean ΔE76 of 5,000 random in-gamut colours, printed through the profile without noise, unless its table says otherwise.
`plain` and `refine` need ArgyllCMS's targen.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.optimize import brentq
from skimage.data import coffee

import lattreg_cli
from benchmarks.tables import print_table
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.icc.container import read_profile
from lattreg_cli.measurements.cgats import read_cgats
from lattreg_cli.transform.cms import convert, from_lab, to_lab
from lattreg_cli.transform.spaces import built_in

TEST_RGB = np.random.default_rng(100).random((5000, 3))
DRIFT = 3.0  # mean ΔE76


@dataclass(frozen=True)
class Printer:
    lab: Callable
    noise: float
    random: np.random.Generator

    def read(self, rgb):
        return rgb, self.lab(rgb) + self.random.normal(0, self.noise, rgb.shape)

    def print_error(self, profile, rgb=TEST_RGB):
        wanted = self.lab(rgb)
        return delta_e76(self.lab(from_lab(wanted, profile.icc, "absolute")), wanted).mean()

    def gray_chroma(self, profile):
        white, black = self.lab(np.array([[1.0, 1, 1], [0, 0, 0]]))
        ramp = np.linspace([to_relative(black, white)[0] + 8, 0, 0], [100, 0, 0], 64)
        return np.hypot(*to_relative(self.lab(from_lab(ramp, profile.icc)), white)[:, 1:].T).mean()

    def drifted(self):
        """Each channel's tone curve and strength change at random, and so does the colour of the ink as a whole."""
        powers, weakening, tint = (
            self.random.normal(0, 0.1, 3),
            self.random.uniform(0, 0.03, 3),
            self.random.normal(size=3),
        )

        def lab(rgb, amount):
            inks = (1 - rgb ** np.exp(amount * powers)) * (1 - amount * weakening)
            return self.lab(1 - inks) + amount * tint * inks.mean(axis=1, keepdims=True)

        amount = brentq(lambda amount: delta_e76(lab(TEST_RGB, amount), self.lab(TEST_RGB)).mean() - DRIFT, 0, 10)
        return replace(self, lab=lambda rgb: lab(rgb, amount))


@cache
def plain_chart(count):
    return lattreg_cli.make_chart(count).rgb


def targen(count, profile=None):
    with tempfile.TemporaryDirectory() as folder:
        if profile:
            profile.save(Path(folder, "first.icc"))
        options = ["-c", "first.icc"] if profile else []
        subprocess.run(["targen", "-d2", "-G", f"-f{count}", *options, "chart"], cwd=folder, check=True)
        return read_cgats(Path(folder, "chart.ti1").read_text(), "chart.ti1")[0].numbers([1, 2, 3]) / 100


def build(*readings, base=None):
    rgb, lab = map(np.vstack, zip(*readings, strict=True))
    try:
        return lattreg_cli.make_profile(rgb, lab, base=base)
    except lattreg_cli.CheckFailed as error:  # makers' tables can look like a faulty print, which is beside the point
        print("built in spite of", error)
        return error.result


def plain(printer):
    """Charts made with nothing known of the printer"""
    charts = {"targen 400": targen(400), "lattreg 400": plain_chart(400)}
    return {name: printer.print_error(build(printer.read(rgb))) for name, rgb in charts.items()}


def drift(printer):
    """After 3 ΔE76 of drift, with a profile of 500 patches from before it as the base"""
    old, printer = build(printer.read(plain_chart(500))), printer.drifted()
    profiles = {"old profile": old, "fresh 500": build(printer.read(plain_chart(500)))}
    for count in (20, 60):
        profiles[f"--base {count}"] = build(printer.read(lattreg_cli.make_chart(count, base=old).rgb), base=old)
    return {name: printer.print_error(profile) for name, profile in profiles.items()}


def refine(printer):
    """A first chart of 250 patches, and then 250 more"""
    first = build(readings := printer.read(plain_chart(250)))
    profiles = {
        "250": first,
        "+ --refine": build(readings, printer.read(lattreg_cli.make_chart(250, refine=first).rgb)),
        "+ targen -c": build(readings, printer.read(targen(250, first))),
        "500 at once": build(printer.read(plain_chart(500))),
    }
    return {name: printer.print_error(profile) for name, profile in profiles.items()}


def gray(printer):
    """Mean chroma of a printed gray ramp, before and after 40 more patches from --refine --focus gray"""
    figures = {}
    for count in (250, 500):
        first = build(readings := printer.read(plain_chart(count)))
        second = build(readings, printer.read(lattreg_cli.make_chart(40, refine=first, focus="gray").rgb))
        figures |= {f"{count}": printer.gray_chroma(first), f"{count} + 40": printer.gray_chroma(second)}
    return figures


def drift_gray(printer):
    """After the same drift, 40 patches from --base: the gray ramp's chroma, and the print error of all colours"""
    old, printer = build(printer.read(plain_chart(500))), printer.drifted()
    charts = {
        name: lattreg_cli.make_chart(40, base=old, focus=focus)
        for name, focus in (("no focus", None), ("--focus gray", "gray"))
    }
    profiles = {name: build(printer.read(chart.rgb), base=old) for name, chart in charts.items()}
    chromas = {f"chroma, {name}": printer.gray_chroma(profile) for name, profile in profiles.items()}
    return chromas | {f"error, {name}": printer.print_error(profile) for name, profile in profiles.items()}


def picture(printer):
    """The colours of one photograph, from 250 patches and then 60 more from --refine"""
    first = build(readings := printer.read(plain_chart(250)))
    rgb = convert(coffee()[::8, ::8].reshape(-1, 3) / 255, built_in("sRGB"), first.icc, bpc=True).clip(0, 1)
    figures = {"250": printer.print_error(first, rgb)}
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(coffee()).save(path := Path(folder, "coffee.png"))
        for name, focus in (("+ 60", None), ("+ 60 with --focus", path)):
            second = printer.read(lattreg_cli.make_chart(60, refine=first, focus=focus).rgb)
            figures[name] = printer.print_error(build(readings, second), rgb)
    return figures


TRIALS = {trial.__name__: trial for trial in (plain, drift, refine, gray, drift_gray, picture)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("printers", nargs="+", metavar="PRINTER.icc=NOISE")
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--prints", type=int, default=3, help="how many noisy prints of each chart to average")
    given = parser.parse_args()
    for trial in map(TRIALS.get, given.only):
        rows = []
        for number, argument in enumerate(given.printers):
            path, noise = argument.rsplit("=", 1)
            profile = read_profile(Path(path))
            random = np.random.default_rng(number)
            printer = Printer(lambda rgb, profile=profile: to_lab(rgb, profile, "absolute"), float(noise), random)
            prints = [trial(printer) for _ in range(given.prints)]
            rows.append([profile.description, *(f"{mean:.3f}" for mean in np.mean([[*p.values()] for p in prints], 0))])
        print_table(trial.__doc__, ["printer", *prints[0]], rows)


if __name__ == "__main__":
    main()
