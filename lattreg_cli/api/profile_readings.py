"""The readings of a build, in the light that was asked for or else in that of its base."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lattreg_cli.api.arguments import PathLike
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches, embedded_measurements, in_light_of, read_measurements, relight
from lattreg_cli.measurements.light import Light
from lattreg_cli.measurements.relighting import choose_light


@dataclass(frozen=True)
class AskedReadings:
    given: Patches | list[Path]
    condition: str | None
    illuminant: PathLike | None
    uv: float | None
    rgb_scale: float | None

    def read(self) -> Patches:
        if isinstance(self.given, Patches):
            return relight(self.given, condition=self.condition, illuminant=self.illuminant, uv=self.uv)
        return read_measurements(
            self.given, condition=self.condition, illuminant=self.illuminant, uv=self.uv, rgb_scale=self.rgb_scale
        )

    def read_like(self, base: Profile) -> tuple[Patches, bool]:
        """The readings with the base's condition, lamp and UV share, where no other was asked for and they allow it.

        Also whether any of those changed them. Raises InputError if they cannot be worked out for the base's lamp.
        """
        earlier = embedded_measurements(base)
        try:
            as_asked = self.read()
        except InputError:
            if self.uv is not None or earlier.light.uv is None:
                raise
            # One chart under two conditions, in two files, can be read only for a given UV share.
            return replace(self, uv=earlier.light.uv).read_like(base)[0], True
        patches = as_asked
        if not self.condition and earlier.condition and patches.condition not in (None, earlier.condition):
            with suppress(InputError):
                patches = replace(self, condition=earlier.condition).read()
        patches = self._lit_like(patches, earlier, base.name)
        return patches, patches.lighting != as_asked.lighting

    def _lit_like(self, patches: Patches, earlier: Patches, base_name: str) -> Patches:
        lamp = patches.light.lamp if self.illuminant or not patches.light.is_d50 else earlier.light.lamp
        with_same_uv = choose_light(earlier.light, lamp, self.uv, bool(self.condition))
        with_own_uv = choose_light(Light(), lamp, self.uv, bool(self.condition))
        for light in (with_same_uv, with_own_uv):
            with suppress(InputError):
                return in_light_of(patches, replace(earlier, light=light, condition=patches.condition))
        raise InputError(
            f"has no spectra, so its colours cannot be worked out for {lamp.name} light, which the base "
            f"{Path(base_name).name} is for; give readings with spectra, or add --illuminant D50 for daylight",
            ", ".join(patches.files) or None,
        )
