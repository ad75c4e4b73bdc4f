"""Which conversion a page gets: an ICC intent, a gamut map fitted to the picture, or a match to another printer."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from lattreg_cli import tuning
from lattreg_cli.gamut_mapping.neighbourhoods import Neighbourhoods
from lattreg_cli.icc.container import Profile, parse_profile
from lattreg_cli.imaging.neighbours import neighbourhoods_of, neighbouring_colours
from lattreg_cli.imaging.page import Page
from lattreg_cli.transform.cms import is_monochrome
from lattreg_cli.transform.conversion import Conversion, LabMap
from lattreg_cli.transform.embedded import embedded_profile, same_printer
from lattreg_cli.transform.pixels import GAMUT_TOLERANCE

if TYPE_CHECKING:
    from lattreg_cli.gamut_mapping.clip import Clip

_UNMATCHED_SAMPLES = 4000  # groups of pixels; they leave a standard error of under 1% in a share


@dataclass(frozen=True)
class Rendering:
    """With `simulated`, the intent and `bpc` say how that other printer would print."""

    printer: Profile
    intent: str
    bpc: bool = True
    simulated: Profile | None = None
    paper_colour: bool = False  # match the tint of the other printer's paper too

    def fit(self, seen: Neighbourhoods) -> LabMap:
        """The picture intent's gamut map."""
        from lattreg_cli.gamut_mapping.picture import picture_map, tone_map  # loads scipy

        if is_monochrome(self.simulated or self.printer):
            return tone_map(seen, self._clip)
        return picture_map(seen, self._clip)

    def fit_to_page(self, page: Page, source: Profile) -> LabMap:
        return self.fit(neighbourhoods_of(page, source, tuning.PICTURE_NEIGHBOURHOODS))

    def conversion(self, source: Profile, gamut_map: LabMap | None = None) -> Conversion:
        """The picture intent needs its `gamut_map`."""
        first_printer = self.simulated or self.printer
        if self.is_simulated_print(source):
            conversion = Conversion(source, first_printer, is_done=True)
        elif gamut_map:
            conversion = Conversion(source, first_printer, gamut_map=gamut_map)
        else:
            conversion = Conversion(source, first_printer, self.intent, self.bpc)
        if self.simulated is None:
            return conversion
        return Conversion(source, self.printer, "absolute" if self.paper_colour else "relative", simulated=conversion)

    def is_simulated_print(self, source: Profile) -> bool:
        """Whether an image with this profile is converted for the other printer already."""
        if self.simulated is None or source.device_class != "prtr":
            return False
        compact = parse_profile(embedded_profile(self.simulated))
        return same_printer(source, self.simulated) or same_printer(source, compact)

    @cached_property
    def _clip(self) -> "Clip":
        from lattreg_cli.gamut_mapping.picture import clip_of

        return clip_of(self.simulated or self.printer)


def unmatched_share(page: Page, conversion: Conversion) -> float:
    """How much of the page this printer cannot print as the simulated one does."""
    colours, opacity = neighbouring_colours(page, conversion.source, _UNMATCHED_SAMPLES)
    is_unmatched = conversion.shortfall(colours) > GAMUT_TOLERANCE
    return float(is_unmatched.mean(axis=0) @ opacity / len(opacity))
