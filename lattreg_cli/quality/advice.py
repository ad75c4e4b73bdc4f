"""What a build has to say of its base profiles, and of whether more patches would pay."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from lattreg_cli.checks import Difference, difference_from
from lattreg_cli.model import tuning
from lattreg_cli.model.base import Base
from lattreg_cli.model.error_forecast import MorePatches, more_patches
from lattreg_cli.model.printer import PrinterModel

_LEAST_WEIGHT = 0.1  # a base with less is not named among those that helped
_BLACK = 0.05  # RGB up to this prints as dark as black does
_CAUSES = {"paper": "The paper", "tone": "The tone curve"}


@dataclass(frozen=True)
class Advice:
    bases: tuple[tuple[str, float], ...]  # each one's name and weight, the heaviest first
    difference: Difference | None  # from the first of them
    more: MorePatches | None  # for a small chart, or one with a base
    has_black: bool
    other_light: str = ""  # the first base's condition and light, if they are not those of the readings
    notes: tuple[str, ...] = ()  # sentences on what was taken from a base, and on damaged ones

    @classmethod
    def of(
        cls,
        model: PrinterModel,
        bases: Sequence[Base],
        error: float,
        passed_over: Sequence[str] = (),
        notes: Sequence[str] = (),
    ) -> "Advice":
        """`error` is the profile's mean print error. `passed_over` names further bases, which the model never saw."""
        ranked = sorted(zip(bases, model.base_weights, strict=True), key=lambda pair: -pair[1])
        best = ranked[0][0] if ranked else None
        difference = difference_from(best, model) if best else None
        if best and difference and best.other_light:
            difference = replace(difference, parts=())  # the light would be mistaken for the paper or an ink
        return cls(
            bases=(*((base.name, weight) for base, weight in ranked), *((name, 0.0) for name in passed_over)),
            difference=difference,
            more=more_patches(model, error) if bases or len(model.rgb) <= tuning.SMALL_CHART else None,
            has_black=bool(model.rgb.max(axis=1).min() <= _BLACK),
            other_light=best.other_light if best else "",
            notes=tuple(notes),
        )

    @property
    def helped(self) -> bool:
        return sum(weight for _, weight in self.bases) >= tuning.HELPFUL_TRUST

    def as_data(self) -> dict[str, Any]:
        weights = [{"profile": name, "weight": round(weight, 3)} for name, weight in self.bases]
        base = self.difference and {"helped": self.helped, "profiles": weights, "difference": asdict(self.difference)}
        return {"base": base, "more_patches": self.more and asdict(self.more)}

    def remarks(self) -> tuple[str, ...]:
        """Whole sentences. They name no folder, since the profile stores them."""
        black = [] if self.has_black else ["The chart has no black patch, so the deepest shadows are only an estimate."]
        return (*self.notes, *self._on_bases(), *black, *self._on_patches())

    def _on_bases(self) -> list[str]:
        if self.difference is None:
            return []
        names = [Path(name).name for name, _ in self.bases]
        nearest = "it" if len(names) == 1 else names[0]  # a stored base is named by the whole list that it mixes
        distance = f"The printer is {self.difference.mean:.1f} ΔE76 from {nearest} on average."
        if self.other_light:
            distance = (
                f"The readings are {self.difference.mean:.1f} ΔE76 from {nearest} on average, but that is no measure "
                f"of the printer: the base has another measurement condition or light ({self.other_light})."
            )
        if not self.helped:
            subject = f"The base {names[0]}" if len(names) == 1 else f"The {len(names)} bases"
            return [f"{subject} did not help, so the profile rests on the readings.", distance]
        useful = [name for name, (_, weight) in zip(names, self.bases, strict=True) if weight >= _LEAST_WEIGHT]
        verdict = f"The base {names[0]} helped."
        if len(names) > 1:
            verdict = f"Of the {len(names)} bases, these helped most: {', '.join(useful or names[:1])}."
        parts = [
            f"{_CAUSES.get(part.kind, f'The {part.kind} ink')} moves colours by {part.delta_e:.1f} ΔE76: {part.detail}."
            for part in self.difference.parts
        ]
        if not parts and not self.other_light:
            parts = ["Neither the paper, one ink nor the tone curve stands out as the cause."]
        return [verdict, distance, *parts]

    def _on_patches(self) -> list[str]:
        if self.more is None:
            return []
        if not self.more.would_pay:
            return ["More patches would gain little."]
        gain = f"about {self.more.patches} more should bring the mean error to {self.more.error:.1f} ΔE76"
        return [f"More patches would pay: {gain}. The command lattreg chart --refine makes them."]
