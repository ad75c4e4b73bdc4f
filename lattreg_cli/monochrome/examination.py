"""From a wedge's readings to its tone curve, with what was found wrong on the way."""

from dataclasses import asdict, dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding, Severity
from lattreg_cli.measurements import Patches
from lattreg_cli.monochrome.curve import LEVELS, ToneCurve
from lattreg_cli.monochrome.fit import SmoothFit, fit_rising, fit_smooth
from lattreg_cli.monochrome.misreads import find_misreads
from lattreg_cli.monochrome.wedge import as_step, check_all_gray, levels_of, shortcoming, with_paper_at_the_top
from lattreg_cli.quality.traits import density

_ALIKE = 0.3  # L*; tones this close cannot be told apart in the shadows
_LEAST_BLOCKED = 0.03  # of the way from black to paper; any curve has a shorter stretch within _ALIKE of its black
_MOST_BLOCKED = 0.7  # the same; a wedge that is darkest beyond this has too little left
_NOISY = 0.8  # the standard deviation of a reading, in L*; an inkjet's is under 0.2
_FILES_APART = 1.0  # ΔE76 between the mean residuals of two files
_JUMBLED = 0.12  # the same as a share of the wedge's range; a photogravure's is 0.04, and shuffled steps give 0.3


@dataclass(frozen=True)
class Misread:
    """One reading. Its fields are those of a colour chart's outlier, so that the JSON is the same."""

    ids: tuple[str]
    indices: tuple[int]  # among the readings
    message: str
    delta_e: float
    measured: tuple[float, ...]  # Lab
    expected: tuple[float, ...]  # on the curve

    def as_finding(self, severity: Severity, outcome: str) -> Finding:
        cause = "The patch may be marked, or the instrument was not squarely on it."
        return Finding("misread", severity, f"{self.message}; {outcome}.", cause, "Measure it again.", self.indices)


@dataclass(frozen=True)
class FittedWedge:
    as_read: Patches  # with the paper at RGB 255
    patches: Patches  # the same without the misreads
    fit: SmoothFit
    curve: ToneCurve
    misreads: tuple[Misread, ...]
    findings: tuple[Finding, ...]

    @property
    def steps(self) -> int:
        return len(np.unique(self.fit.levels))

    def summary(self, colour_space: str) -> str:
        dmax = density(self.curve.black)
        kind = f"black-and-white profile ({colour_space}), from {self.steps} gray steps"
        return kind if dmax is None else f"{kind}; Dmax {dmax:.2f}"

    def as_data(self) -> dict[str, object]:
        darkest = self.curve.darkest_level
        return {
            "steps": self.steps,
            "dmax": density(self.curve.black),
            "noise": float(self.fit.noise[0]),
            "blocked_from": 100 * (1 - darkest) if darkest >= _LEAST_BLOCKED else None,
            "repairs": [],
            "outliers": [asdict(misread) for misread in self.misreads],
        }


def examine_wedge(readings: Patches) -> FittedWedge:
    """Raises InputError if the readings are not enough for a curve."""
    check_all_gray(readings)
    as_read = with_paper_at_the_top(readings)
    if problem := shortcoming(as_read):
        raise InputError(problem, ", ".join(as_read.files) or None)
    levels = levels_of(as_read)
    with threadpool_limits(1):  # the matrices are too small for more threads to pay
        is_misread = find_misreads(levels, as_read.lab)
        fit = fit_smooth(levels[~is_misread], as_read.lab[~is_misread])
        _check_not_jumbled(fit, as_read)
        curve = _tone_curve(fit)

    patches = as_read.take(np.flatnonzero(~is_misread))
    misreads = tuple(_misread(as_read, index, curve) for index in np.flatnonzero(is_misread).tolist())
    findings = []
    for misread in misreads:
        if fit.levels.min() <= levels[misread.indices[0]] <= fit.levels.max():
            findings.append(misread.as_finding("corrected", "left out"))
        else:
            findings.append(misread.as_finding("warning", "left out, so that end of the curve is a guess"))
    findings += filter(None, [_blocking(fit, curve), _difference_of_files(patches, fit), _noise(fit)])
    return FittedWedge(as_read, patches, fit, curve, misreads, tuple(findings))


def _check_not_jumbled(fit: SmoothFit, as_read: Patches) -> None:
    lightness = fit.nodes[:, 0]
    if fit.noise[0] > _JUMBLED * np.ptp(fit.readings[:, 0]) or lightness.argmin() > len(lightness) * _MOST_BLOCKED:
        raise InputError(
            "its readings do not get steadily darker from one end of its gray steps to the other; check that "
            "they are of this chart and in its order, or measure the wedge again",
            ", ".join(as_read.files) or None,
        )


def _tone_curve(fit: SmoothFit) -> ToneCurve:
    """A curve that never reverses, and that is flat below the level at which the shadows block up."""
    deepest = 0.0
    if _reversal(fit):  # the steps past the deepest black would pull the curve's end up
        deepest = fit.levels[fit.at(fit.levels)[:, 0].argmin()]
        fit = fit_smooth(fit.levels[fit.levels >= deepest], fit.readings[fit.levels >= deepest])
    lab = fit_rising(fit, deepest)
    darkest = _lightest_black(fit, lab[:, 0])
    return ToneCurve(fit_rising(fit, darkest) if darkest >= _LEAST_BLOCKED else lab)


def _lightest_black(fit: SmoothFit, lightness: Array) -> float:
    """The lightest of LEVELS that prints like the black, given the L* of each."""
    darkest = LEVELS[lightness < lightness[0] + _ALIKE][-1]
    if darkest < _LEAST_BLOCKED:
        return float(darkest)
    # Smoothing rounds the corner off, so further steps may read as black too.
    readings = fit.readings[:, 0]
    for step in np.unique(fit.levels[fit.levels > darkest]):
        is_darker = fit.levels < step
        if is_darker.any() and readings[fit.levels == step].mean() > readings[is_darker].mean() + _ALIKE:
            break
        darkest = step
    return float(LEVELS[round(255 * min(darkest, _MOST_BLOCKED))])


def _reversal(fit: SmoothFit) -> float:
    """How much lighter full ink prints than the deepest black, in L*; 0 if noise could explain it."""
    rise = fit.nodes[0, 0] - fit.nodes[:, 0].min()
    return float(rise) if rise > max(2 * _ALIKE, 3 * fit.noise[0]) else 0.0


def _misread(wedge: Patches, index: int, curve: ToneCurve) -> Misread:
    level, reading = wedge.rgb[index].mean(), wedge.lab[index]
    expected = curve.at(np.array([level]))[0]
    miss = float(delta_e76(reading, expected))
    message = (
        f"The step at {as_step(level)}, {wedge.label(index)}, reads L* {reading[0]:.1f} where the others give "
        f"{expected[0]:.1f}, and is {miss:.1f} ΔE from them"
    )
    return Misread((wedge.ids[index],), (index,), message, miss, tuple(reading.tolist()), tuple(expected.tolist()))


def _blocking(fit: SmoothFit, curve: ToneCurve) -> Finding | None:
    if curve.darkest_level < _LEAST_BLOCKED:
        return None
    behaviour = f"get up to {rise:.1f} L* lighter again" if (rise := _reversal(fit)) else "all print alike"
    return Finding(
        "over-inked",
        "corrected",
        f"The shadows block up from {as_step(curve.darkest_level)}: darker steps {behaviour}. The profile takes that "
        "step as its black, and uses the rest.",
        "The paper cannot show more ink, or more exposure, than that.",
        "Nothing more needs doing, though a lower ink limit or a shorter exposure would give finer steps.",
    )


def _difference_of_files(patches: Patches, fit: SmoothFit) -> Finding | None:
    if len(patches.files) < 2:
        return None
    residuals = patches.lab - fit.at(fit.levels)
    file_of = np.array([origin.file for origin in patches.origins])
    first, *others = patches.files
    means = {file: residuals[file_of == file].mean(axis=0) for file in patches.files}
    gaps = {file: float(delta_e76(means[first], means[file])) for file in others}
    furthest = max(gaps, key=gaps.__getitem__)
    if gaps[furthest] < _FILES_APART:
        return None
    return Finding(
        "drift",
        "warning",
        f"{first} and {furthest} print {gaps[furthest]:.1f} ΔE apart, and the profile lies between them.",
        "They may be of different tonings or settings, or the process varies from print to print.",
        "Unless it is the process that varies, give only the readings of one mode.",
    )


def _noise(fit: SmoothFit) -> Finding | None:
    if fit.noise[0] < _NOISY:
        return None
    return Finding(
        "uneven",
        "warning",
        f"The readings scatter about a smooth curve by {fit.noise[0]:.1f} L*, and the profile follows that curve.",
        "The process prints unevenly, as hand-made ones often do, and any print may be off by as much.",
        "To settle the curve further, print several wedges and give all their readings.",
    )
