"""Which part of an uneven chart is right, and how to tell the user."""

from dataclasses import dataclass, replace

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.findings import Finding, Severity
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.screening.effects import ink_behind
from lattreg_cli.screening.inks import NOZZLE_REMEDY
from lattreg_cli.screening.places import in_file, run_name
from lattreg_cli.screening.stretches import Stretch
from lattreg_cli.screening.unevenness import Unevenness

# Shares of the chart. A part that is smaller than the first is outvoted by the rest. Up to the second it is if it is
# also darker, as wet ink is, or one of several pages. Up to the third it is if the chart agrees on both sides of it.
_SLIGHT, _MINOR, _UNDER_HALF = 0.15, 0.36, 0.45
_TOLERABLE = 1.5  # mean ΔE76 between two parts, up to which their average will do
_OVER_NOISE, _GROSS = 2.5, 5.0  # the same as a multiple of the patches' median error, up to so many ΔE76
_LEAST_VISIBILITY = 0.5  # a shuffled chart gives about 1
_MOST_LEFTOVER = 1.5  # ΔE76 that may stay unexplained in a large part
_MOST_CORRECTED = 8.0  # mean ΔE76 over a large part; past it, too little is known of the sound printer
MOST_DRIFT = 5.0  # mean ΔE76; files that are further apart are of another printer, paper or setting
_BASE_MATCH, _BASE_MARGIN = (
    1.5,
    0.5,
)  # a base settles it if one part is this near it, and this share as far as the other
_NOTABLE = 0.4  # share of an effect's size that a direction needs, to be mentioned
_USE_BASE = "If they are few, name the earlier profile with --base."
_DIRECTIONS = (("darker", "lighter"), ("greener", "redder"), ("bluer", "yellower"))


@dataclass(frozen=True)
class Ruling:
    effect: Unevenness
    right_level: float | None  # 0 or 1: where the chart printed as it should; None if that is not clear
    ink: str | None  # the one ink that varies, if one does

    @classmethod
    def on(cls, effect: Unevenness, patches: Patches, fields: Array, from_base: Array | None) -> "Ruling":
        """`from_base` is each reading's Lab less that of a base on the same paper."""
        ink, weakens = ink_behind(effect.full, fields) or (None, False)
        if effect.stretch.is_file:
            return cls(effect, float(effect.shapes[-1, 0]), ink)
        if _is_hidden(effect):
            return cls(effect, None, ink)
        level = _by_base(effect, from_base) if from_base is not None else None
        if level is None:
            level = (_on_a_slope if effect.stretch.slope else _in_a_run)(effect, patches, weakens if ink else None)
        return cls(effect, level, ink)

    @classmethod
    def against(cls, effect: Unevenness, fields: Array, from_profile: Array) -> "Ruling":
        """For a test print, whose right part is the one nearer to the profile."""
        ink, _ = ink_behind(effect.full, fields) or (None, False)
        return cls(effect, float(np.argmin(_distances(effect, from_profile))), ink)

    @property
    def correction(self) -> Array:
        """(n, 3), to be taken from the readings. Where neither part is clearly right, it leaves their average."""
        return self.effect.relative_to(self.right_level)

    def observation(self, patches: Patches) -> Finding:
        """The finding for a print that is left as it is."""
        stretch, size = self.effect.stretch, self.effect.size
        inside = bool(stretch.slope) or (self.right_level == 0 if self.right_level is not None else stretch.start > 0)
        direction = describe_change((1 if inside else -1) * self.effect.full[stretch.patches])
        place = " and ".join(run_name(patches, run.tolist()) for run in stretch.runs(inside))
        seen = f"{place} are {size:.1f} ΔE off from the rest of the chart ({direction})."
        if stretch.slope:
            seen = f"the colours shift {_course(stretch, patches)} by up to {size:.1f} ΔE ({direction})."
        indices = tuple(np.concatenate(stretch.runs(inside)).tolist())
        remedy = "Let the print dry and measure it again. If that changes nothing, print the chart again."
        cause = self._cause(len(indices) / len(patches))
        return Finding(
            "uneven",
            "warning",
            in_file(patches, indices[0], seen),
            cause,
            NOZZLE_REMEDY if self.ink else remedy,
            indices,
        )

    def finding(self, patches: Patches) -> Finding:
        """The finding for a chart from which `correction` is taken."""
        if self.effect.stretch.is_file:
            return _drift(self.effect, patches)
        found = self.observation(patches)
        severity, outcome = self._outcome(len(found.indices) / len(patches))
        return replace(found, severity=severity, seen=f"{found.seen} {outcome}")

    def _outcome(self, share: float) -> tuple[Severity, str]:
        if share > _SLIGHT and (_is_irregular(self.effect) or self.effect.size > _MOST_CORRECTED):
            return "fatal", "That is too much to be taken out."
        if self.right_level is not None:
            return "corrected", "That was taken out of the readings."
        doubt = "It is not clear which part is right"
        if _is_hidden(self.effect):
            doubt = "The patches are in order of colour, so only a part of that can be seen"
        if self.effect.size > max(
            _TOLERABLE * (1 + _is_hidden(self.effect)), min(_OVER_NOISE * self.effect.noise, _GROSS)
        ):
            return "fatal", f"{doubt}."
        return "warning", f"{doubt}, and the profile follows the chart's average."

    def _cause(self, share: float) -> str:
        if self.ink:
            return f"The {self.ink} ink varies, as when a nozzle clogs."
        if self.effect.stretch.slope:
            return "The printer may have warmed up while it printed, or the ink was still drying."
        if share < _SLIGHT:
            return "The instrument was probably lifted, or the print is marked there."
        return "One part was probably still wet, or was printed with other settings."


def rule_on(effects: list[Unevenness], patches: Patches, fields: Array, from_base: Array | None) -> list[Ruling]:
    """A ruling on each effect. Where several large parts of one chart differ, none of them can be taken as right."""
    rulings = [Ruling.on(effect, patches, fields, from_base) for effect in effects]
    large = [not each.stretch.is_file and len(each.stretch.patches) > _SLIGHT * len(patches) for each in effects]
    if sum(large) < 2:
        return rulings
    return [
        replace(each, right_level=None) if is_large else each for each, is_large in zip(rulings, large, strict=True)
    ]


def _is_irregular(effect: Unevenness) -> bool:
    return effect.leftover > max(_MOST_LEFTOVER, effect.noise)


def _is_hidden(effect: Unevenness) -> bool:
    """Whether a large part of an ordered chart is off, most of which passes for the printer's own behaviour."""
    return effect.visibility < _LEAST_VISIBILITY and len(effect.stretch.patches) > _SLIGHT * len(effect.shapes)


def _distances(effect: Unevenness, from_base: Array) -> list[float]:
    """How far the chart would be from the base, if all of it had printed as at level 0, and as at level 1."""
    return [float(np.median(delta_e76(from_base, effect.relative_to(level)))) for level in (0, 1)]


def _by_base(effect: Unevenness, from_base: Array) -> float | None:
    distances = _distances(effect, from_base)
    is_clear = min(distances) < min(_BASE_MATCH, _BASE_MARGIN * max(distances))
    return float(np.argmin(distances)) if is_clear else None


def _on_a_slope(effect: Unevenness, patches: Patches, ink_weakens: bool | None) -> float | None:
    """Nozzles clog and dye-subs darken as they work, so then the start is right. So is a level part that outweighs."""
    stretch = effect.stretch
    is_wearing = ink_weakens if ink_weakens is not None else _is_darker(effect.full)
    return 0 if len(stretch.patches) < _MINOR * len(patches) or (stretch.slope > 0 and is_wearing) else None


def _in_a_run(effect: Unevenness, patches: Patches, ink_weakens: bool | None) -> float | None:
    stretch = effect.stretch
    share = len(stretch.patches) / len(patches)
    is_inner = stretch.start > 0 and stretch.stop < len(stretch.route.patches)
    pages = len({location.page for location in patches.locations if location})
    smaller, level, sign = (share, 0, 1) if share < 0.5 else (1 - share, 1, -1)
    if ink_weakens is not None:
        strong_level = 0 if ink_weakens else 1
        if strong_level == level or smaller > _SLIGHT:
            return strong_level
        # The first few strips may be all that was printed before a nozzle clogged.
        return None if (stretch.start == 0) == (level == 0) else level
    is_outvoted = smaller < _SLIGHT or (smaller < _MINOR and (pages > 2 or _is_darker(sign * effect.full)))
    return level if is_outvoted or (is_inner and share < _UNDER_HALF) else None


def _is_darker(change: Array) -> bool:
    return bool(-change[:, 0].mean() > _NOTABLE * np.linalg.norm(change, axis=1).mean())


def _drift(effect: Unevenness, patches: Patches) -> Finding:
    own = effect.stretch.patches
    file, last = patches.origin(int(own[0])).file, patches.files[-1]
    others = " and ".join(name for name in patches.files if name != file)
    seen = f"{file} prints {effect.size:.1f} ΔE from {others} ({describe_change(effect.full[own])})"
    indices = tuple(own.tolist())
    if effect.size > MOST_DRIFT or _is_irregular(effect):
        cause = "The printer has changed a great deal, or the files are not of one printer, paper and driver setting."
        return Finding("drift", "fatal", f"{seen}.", cause, f"Give only the newest readings. {_USE_BASE}", indices)
    if effect.size > _TOLERABLE and _are_pages(patches):
        cause = "The printer has changed between these pages of one chart, or one was still wet."
        remedy = f"Let the print dry and measure it again, or give only the newest readings. {_USE_BASE}"
        return Finding("drift", "fatal", f"{seen}; it is not clear which is right.", cause, remedy, indices)
    seen = f"{seen}. The profile follows {last}, which was given last and is taken to be the newest."
    remedy = f"It is better to give only the newest readings. {_USE_BASE}"
    return Finding("drift", "warning", seen, "The printer has changed between these prints.", remedy, indices)


def _are_pages(patches: Patches) -> bool:
    """Whether the files share out one chart's IDs, where separate charts would each start from 1."""
    ids = [origin.id for origin in patches.origins]
    return all(ids) and len(set(ids)) == len(ids)


def _course(stretch: Stretch, patches: Patches) -> str:
    first, last = (patches.label(int(index)) for index in stretch.patches[:: stretch.slope][[0, -1]])
    if stretch.route.is_across:
        return "across the page"
    return "down each page" if stretch.restarts else f"along the chart, from {first} to {last},"


def describe_change(change: Array) -> str:
    """An (n, 3) change of Lab in words, such as "darker and redder"."""
    mean, size = change.mean(axis=0), np.linalg.norm(change, axis=1).mean()
    words = [
        pair[int(value > 0)] for pair, value in zip(_DIRECTIONS, mean, strict=True) if abs(value) > _NOTABLE * size
    ]
    return " and ".join(words) or "in different ways for different colours"
