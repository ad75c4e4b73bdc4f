"""From a wedge's readings to its tone curve, with what was found wrong on the way."""

from dataclasses import asdict, dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding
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
_JUMBLED = 0.12  # the same as a share of the wedge's range; a photogravure's is 0.04, and shuffled steps give 0.3


@dataclass(frozen=True)
class Misread:
    index: int  # among the readings
    id: str
    delta_e: float  # from the curve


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
    is_misread = find_misreads(levels, as_read.lab)
    fit = fit_smooth(levels[~is_misread], as_read.lab[~is_misread])
    _check_not_jumbled(fit, as_read)
    curve = _tone_curve(fit)

    wrong = np.flatnonzero(is_misread)
    misses = delta_e76(as_read.lab[wrong], curve.at(levels[wrong]))
    misreads = tuple(Misread(int(at), as_read.ids[at], float(miss)) for at, miss in zip(wrong, misses, strict=True))
    findings = [_misread(as_read, misread, fit, curve) for misread in misreads]
    findings += filter(None, [_blocking(fit, curve), _noise(fit)])
    patches = as_read.take(np.flatnonzero(~is_misread))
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


def _misread(as_read: Patches, misread: Misread, fit: SmoothFit, curve: ToneCurve) -> Finding:
    index = misread.index
    level = levels_of(as_read)[index : index + 1]
    seen = (
        f"The step at {as_step(level[0])}, {as_read.label(index)}, reads L* {as_read.lab[index, 0]:.1f} where the "
        f"others give "
        f"{curve.at(level)[0, 0]:.1f}, and is {misread.delta_e:.1f} ΔE from them; left out."
    )
    cause = "The patch may be marked, or the instrument was not squarely on it."
    if fit.levels.min() <= level[0] <= fit.levels.max():
        return Finding("misread", "corrected", seen, cause, "Measure it again.", (index,))
    return Finding(
        "misread", "warning", seen, cause, "That end of the curve is a guess, so measure it again.", (index,)
    )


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
