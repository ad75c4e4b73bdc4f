"""A profile's error in both directions, on readings that it was not fitted to.

`forward` is the profile's prediction for an RGB against the reading of that RGB. `print` is a colour that was asked
for against the colour that the profile's RGB for it prints as: the measure of Garcia & Gupta, section 3.3.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from lattreg_cli.arrays import Array, Printer
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches
from lattreg_cli.quality.differences import Differences, ErrorStats
from lattreg_cli.transform.cms import from_lab, to_lab

if TYPE_CHECKING:  # `inspect` imports this module, and must not wait for scipy
    from lattreg_cli.model.printer import PrinterModel

Basis = Literal["cross-validation", "test", "repeat", "training", "verification"]
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Evaluation:
    profile: Profile
    patches: Patches  # those that were scored
    basis: Basis  # "training" is the readings that the profile was built from, and "repeat" new ones of that chart
    forward: Differences
    print: Differences
    printer: Printer | None  # a model made from the readings, or None where they are too few for one
    notes: tuple[str, ...] = ()
    is_of_tones: bool = False  # of a black-and-white mode, which has no gamut and whose tint is no error
    mean_limit: float | None = None  # if cross-validated: a ΔE76 that neither true mean error is likely to exceed

    @property
    def is_measured(self) -> bool:
        """Whether the print error was read from paper. If not, it is an estimate."""
        return self.basis == "verification"

    @property
    def stats(self) -> dict[str, ErrorStats]:
        return {"forward": self.forward.stats, "print": self.print.stats}


@dataclass(frozen=True)
class StandIn:
    """A model that stands in for the printer. It is fitted to the test readings alone, so it favours no profile."""

    printer: Printer | None  # good near the test patches; None where they are too few or too alike
    spans_cube: bool = False

    @property
    def whole_printer(self) -> Printer | None:
        """The model, if it can be trusted for any RGB."""
        return self.printer if self.spans_cube else None


def predicted(rgb: Array, profile: Profile) -> Array:
    return to_lab(rgb, profile, "absolute")


def chosen_rgb(lab: Array, profile: Profile) -> Array:
    return from_lab(lab, profile, "absolute")


def estimated_print(patches: Patches, rgb: Array, printer: Printer) -> Differences:
    """What would print if each patch's colour were asked for, and `rgb` were sent.

    The reading says what the patch's own RGB prints as, so the model gives only the short step from there to `rgb`.
    """
    return Differences(patches.lab, patches.lab + printer(rgb) - printer(patches.rgb))


def on_test_patches(profile: Profile, patches: Patches, stand_in: StandIn, basis: Basis = "test") -> Evaluation:
    forward = Differences(predicted(patches.rgb, profile), patches.lab)
    printer = stand_in.printer or (lambda rgb: predicted(rgb, profile))
    printed = estimated_print(patches, chosen_rgb(patches.lab, profile), printer)
    return Evaluation(profile, patches, basis, forward, printed, stand_in.whole_printer)


def cross_validate(
    profile: Profile, patches: Patches, model: "PrinterModel", held_out_rgb: Array | None = None
) -> Evaluation:
    """The errors on the patches that one of our profiles was built from, each as if it had been left out.

    The tables are fitted to `model`, so leaving a patch out moves them, near that patch, by as much as it moves the
    model. That keeps the tables' own error and their clipping in the figures. The published method fits its Lab→RGB
    table straight to the patches, so there `held_out_rgb` gives each patch's RGB from a fit without it.
    """
    from lattreg_cli.model.error_forecast import error_limit, typical_held_out  # loads scipy

    if len(model.rgb) != len(patches):
        problem = "has a printer model that does not go with its readings; copy or build the profile again"
        raise InputError(problem, profile.name)
    pull = model.predict(patches.rgb) - typical_held_out(model, patches.lab)
    forward = Differences(predicted(patches.rgb, profile) - pull, patches.lab)
    rgb = chosen_rgb(patches.lab + pull, profile) if held_out_rgb is None else held_out_rgb
    printed = estimated_print(patches, rgb, model.predict)
    limit = error_limit(model, max(forward.stats.mean, printed.stats.mean))
    return Evaluation(profile, patches, "cross-validation", forward, printed, model.predict, mean_limit=limit)


@dataclass(frozen=True)
class Contest:
    """The p-values of "this profile's errors are lower" and of "the other's are", paired by patch."""

    p_lower: float
    p_higher: float
    better: str | None  # the profile's file, where the difference is significant


def compare(this: Evaluation, other: Evaluation) -> dict[str, Contest]:
    """The one-sided Wilcoxon test of Garcia & Gupta. Both must have been scored on the same patches and model."""
    contests = {}
    for direction in ("forward", "print"):
        lower, higher = _one_sided(getattr(this, direction).de76 - getattr(other, direction).de76)
        better = this.profile.name if lower < SIGNIFICANCE else other.profile.name if higher < SIGNIFICANCE else None
        contests[direction] = Contest(lower, higher, better)
    return contests


def _one_sided(differences: Array) -> tuple[float, float]:
    from scipy.stats import wilcoxon  # slow to import

    if not differences.any():
        return 1.0, 1.0
    lower, higher = (float(wilcoxon(differences, alternative=side).pvalue) for side in ("less", "greater"))
    return lower, higher
