"""Readings that are to be set against a profile or other readings, and so must be in the same light."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches, in_light_of, read_measurements, relight
from lattreg_cli.measurements.lamps import choose_lamp
from lattreg_cli.transform.viewing_light import LitProfile, in_its_light


@dataclass(frozen=True)
class Readings:
    """Files of readings, or patches that have been read, and the options of `read_measurements`."""

    paths: Sequence[Path] | Patches
    condition: str | None = None
    illuminant: str | PathLike[str] | None = None
    rgb_scale: float | None = None
    uv: float | None = None

    @property
    def names_a_light(self) -> bool:
        return any(option is not None for option in (self.condition, self.illuminant, self.uv))

    def lit_profile(self, profile: Profile) -> LitProfile:
        """The profile, made ready to be set against these readings."""
        return in_its_light(profile, choose_lamp(self.illuminant) if self.illuminant else None)

    def read_like(self, reference: Patches | None, chart: Path | None = None) -> Patches:
        """Under the light and the condition that were asked for, or else as near to the reference's as can be."""
        patches = self._as_given(self.condition, chart)
        if reference:
            if not self.condition and reference.condition and patches.condition not in (None, reference.condition):
                with suppress(InputError):  # the files do not hold that condition
                    patches = self._as_given(reference.condition, chart)
            with suppress(InputError):  # they have no spectra
                patches = in_light_of(patches, reference)
        if self.names_a_light:
            patches = relight(patches, condition=self.condition, illuminant=self.illuminant, uv=self.uv)
        return patches

    def read(self, training: Patches | None, chart: Path | None = None) -> Patches:
        """As `read_like`, but a light that differs from the profile's is an error, unless it was asked for."""
        patches = self.read_like(training, chart)
        if training is None or patches.lit_like(training):
            return patches
        if self.names_a_light:
            note = f"The profile was built from {training.lighting}, and the difference counts as error"
            return replace(patches, notes=(*patches.notes, note))
        same_lamp = patches.light.lamp == training.light.lamp
        option = f"--condition {patches.condition}" if same_lamp else f"--illuminant {patches.illuminant}"
        raise InputError(
            f"does not match the profile: it holds {patches.lighting}, and the profile was built from "
            f"{training.lighting}; give spectral readings that were measured in the same way, or add {option} to "
            "count the difference as error",
            ", ".join(patches.files) or None,
        )

    def _as_given(self, condition: str | None, chart: Path | None) -> Patches:
        if isinstance(self.paths, Patches):
            return self.paths
        return read_measurements(self.paths, condition=condition, rgb_scale=self.rgb_scale, chart=chart)
