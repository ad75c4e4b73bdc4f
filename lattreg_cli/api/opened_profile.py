"""`lattreg_cli.open_profile`: the fitted parts of one of lattreg's profiles."""

from dataclasses import dataclass
from functools import cached_property

from lattreg_cli.api.arguments import ProfileLike, printer_profile, public
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.icc.lut import decode_lut16
from lattreg_cli.measurements import Patches, embedded_measurements
from lattreg_cli.model.printer import PrinterModel, fit_printer_model
from lattreg_cli.model.storage import stored_model
from lattreg_cli.monochrome.wedge import is_wedge
from lattreg_cli.profiling.encoding import decode_inverse_table
from lattreg_cli.profiling.gray_balance import GrayBalance
from lattreg_cli.profiling.settings import ProfileSettings, embedded_settings
from lattreg_cli.regression.fit import LatticeFit


@dataclass(frozen=True, repr=False)
class OpenedProfile:
    """It can be given wherever a profile is wanted."""

    icc: Profile

    @cached_property
    def settings(self) -> ProfileSettings:
        return embedded_settings(self.icc) or ProfileSettings()

    @cached_property
    def readings(self) -> Patches:
        """The readings that it was fitted to, after any repairs."""
        return embedded_measurements(self.icc)

    @property
    def model(self) -> PrinterModel:
        """What each RGB value prints as."""
        return self._stored_model

    @property
    def lattice(self) -> LatticeFit:
        """The relative colorimetric table, from media-relative Lab to balanced values."""
        return self._inverse_table[0]

    @property
    def gray_balance(self) -> GrayBalance:
        """The curves from balanced values to the printer's RGB."""
        return self._inverse_table[1]

    @cached_property
    def _stored_model(self) -> PrinterModel:
        self._check_is_of_colours()
        # The first release stored no model.
        return stored_model(self.icc) or fit_printer_model(self.readings.rgb, self.readings.lab)

    @cached_property
    def _inverse_table(self) -> tuple[LatticeFit, GrayBalance]:
        self._check_is_of_colours()
        try:
            return decode_inverse_table(decode_lut16(self.icc.tags["B2A1"], self.icc.name))
        except (KeyError, ValueError) as error:
            raise InputError("has a damaged Lab→RGB table; copy or build the profile again", self.icc.name) from error

    def _check_is_of_colours(self) -> None:
        if is_wedge(self.readings):
            raise InputError("is a black-and-white profile, which has no model or lattice of colours", self.icc.name)

    def __repr__(self) -> str:
        return f"<OpenedProfile {self.icc.description!r}>"


@public
def open_profile(profile: ProfileLike) -> OpenedProfile:
    """Open a profile that lattreg made, to get at its model, its gray-balance curves and its Lab→RGB lattice."""
    icc = printer_profile(profile)
    if embedded_settings(icc) is None:
        problem = "was not made by lattreg, so it holds no fitted model"
        raise InputError(f"{problem}; use inspect or lookup, which read any printer profile", icc.name)
    return OpenedProfile(icc)
