"""Working readings out again for another light, UV share or measurement condition."""

from collections.abc import Sequence
from dataclasses import replace

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.brighteners import UV_SHARES, FluorescenceModel, at_share, paper_reflectance
from lattreg_cli.measurements.light import Light
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.measurements.spectra import WAVELENGTHS, Spectra, resampled


def choose_light(stored: Light, lamp: Light | None, uv: float | None, condition_asked: bool) -> Light:
    """The light that was asked for. What was not asked for stays as `stored` in a profile that is given as readings.

    Asking for a condition means its own share of UV, so that drops a stored share.
    """
    lamp = lamp or stored.lamp
    if uv is not None:
        return replace(lamp, uv=uv)
    if lamp == stored.lamp and (stored.uv is None or not condition_asked):
        return stored
    if not lamp.has_uv:
        return replace(lamp, uv=0.0)
    # A stored share of 0 may only have followed from a lamp with no UV. Then it does not carry over to a new lamp.
    was_chosen = stored.uv is not None and (stored.uv > 0 or stored.has_uv)
    return replace(lamp, uv=stored.uv if was_chosen and not condition_asked else None)


def in_light_of(patches: Patches, reference: Patches) -> Patches:
    """The patches under the light and UV share of `reference`, and in its condition if they were measured in that too.

    Raises InputError if that takes spectra or a condition that the patches lack.
    """
    held = patches.spectra.reflectance if patches.spectra else {}
    condition = reference.condition if reference.condition in held else patches.condition
    return with_lighting_notes(under_light(patches, reference.light, condition, patches.spectra, [reference]), patches)


def with_lighting_notes(after: Patches, before: Patches) -> Patches:
    """`after`, with its notes on the condition and the glow brought up to date."""
    if (after.light, after.condition) == (before.light, before.condition):
        return after
    kept = [note for note in after.notes if not note.startswith(("Measurement condition:", "Brighteners:"))]
    condition = [f"Measurement condition: {after.condition}"] if after.condition and after.light.uv is None else []
    return replace(after, notes=(*kept, *condition, *brightener_notes(after)))


def under_light(
    patches: Patches, light: Light, condition: str | None, spectra: Spectra | None, companions: Sequence[Patches]
) -> Patches:
    """The patches with these three changed. Any correction of their Lab is kept.

    `companions` are other readings of the same paper, which lend their white to patches that have none.
    """
    after = replace(patches, light=light, condition=condition, spectra=spectra)
    if not spectra:
        _check_without_spectra(patches, after)
        return after
    if (light, condition, after.conditions_used) == (patches.light, patches.condition, patches.conditions_used):
        return after
    correction = patches.lab - _lab(patches, companions)
    return after.corrected(_lab(after, companions) + correction)


def brightener_notes(patches: Patches) -> list[str]:
    """A line for the summary that says where the brighteners' glow came from, if the light was chosen."""
    uv, used = patches.light.uv, patches.conditions_used
    readings = " and ".join(name or "these" for name in used) + " readings"
    if uv is None:
        hint = f"Brighteners: they glow as in {readings}; --uv sets how far (0 for LED lamps or UV glass)"
        return [] if patches.light.is_d50 else [hint]
    shares = {UV_SHARES[name] for name in used}
    if not patches.spectra or uv in shares or (len(shares) > 1 and uv >= min(shares)):
        return [f"Brighteners: UV share {uv:g}, from {readings}"]
    assumed = ", taken as M0 (--condition can say otherwise)" if used == (None,) else ""
    return [f"Brighteners: UV share {uv:g}, estimated from {readings}{assumed}"]


def _check_without_spectra(before: Patches, after: Patches) -> None:
    if before.light.lamp != after.light.lamp:
        wanted, option = f"illuminant {after.illuminant}", "--illuminant"
    elif before.light.uv != after.light.uv and before.uv_share != after.uv_share:
        _check_glow_is_known(before, after.light.uv)
        wanted, option = "another share of UV", "--uv"
    else:
        return
    problem = f"has no spectra, so its colours cannot be worked out for {wanted}"
    raise InputError(f"{problem}; give readings with spectra, or leave out {option}", ", ".join(before.files) or None)


def _check_glow_is_known(patches: Patches, uv: float | None) -> None:
    if uv and not any(UV_SHARES[name] for name in patches.conditions_used):
        raise InputError(
            f"holds only {patches.condition} readings, which were made without UV, so the brighteners' glow for "
            f"--uv {uv:g} cannot be worked out; add M0 or M1 readings of the chart, or leave out --uv",
            ", ".join(patches.files) or None,
        )


def _lab(patches: Patches, companions: Sequence[Patches]) -> Array:
    """The colours that the spectra give, with no correction."""
    assert patches.spectra
    light, bands, held = patches.light, patches.spectra.bands, patches.spectra.reflectance
    if light.uv is None:
        return light.lab(bands, held[patches.condition])
    _check_glow_is_known(patches, light.uv)
    known = {UV_SHARES[name]: resampled(bands, held[name]) for name in patches.conditions_used}
    least = min(known)
    can_interpolate = light.uv in known or (len(known) > 1 and light.uv > least)
    if least > 0 and not can_interpolate:  # estimate the readings without UV, as a second point on the line
        known[0.0] = known[least] - FluorescenceModel().glow(known[least], _paper([patches, *companions], least))
    return light.lab(WAVELENGTHS, at_share(known, light.uv))


def _paper(candidates: Sequence[Patches], share: float) -> Array:
    for patches in candidates:
        if patches.spectra and patches.is_white.any():
            for name, reflectance in patches.spectra.reflectance.items():
                if UV_SHARES[name] == share:
                    return paper_reflectance(resampled(patches.spectra.bands, reflectance), patches.is_white)
    problem = "has no patch of bare paper, from which the brighteners' glow is estimated"
    raise InputError(f"{problem}; add a reading of the unprinted paper as RGB white", ", ".join(candidates[0].files))
