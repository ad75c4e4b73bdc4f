"""Profiles for the colour spaces that PNG, HEIC and AVIF name by number (ITU-T H.273) instead of embedding them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.transform.spaces import SRGB_CHROMATICITIES, built_in, matrix_profile, with_tags

_D65, _ILLUMINANT_C = (0.3127, 0.3290), (0.310, 0.316)
_P3 = (0.680, 0.320), (0.265, 0.690), (0.150, 0.060)
_SMPTE_C = _D65, (0.630, 0.340), (0.310, 0.595), (0.155, 0.070)
# Table 2: the x, y of white, red, green and blue.
_PRIMARIES = {
    1: SRGB_CHROMATICITIES,
    4: (_ILLUMINANT_C, (0.67, 0.33), (0.21, 0.71), (0.14, 0.08)),
    5: (_D65, (0.64, 0.33), (0.29, 0.60), (0.15, 0.06)),
    6: _SMPTE_C,
    7: _SMPTE_C,
    8: (_ILLUMINANT_C, (0.681, 0.319), (0.243, 0.692), (0.145, 0.049)),
    9: (_D65, (0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    11: ((0.314, 0.351), *_P3),
    12: (_D65, *_P3),
    22: (_D65, (0.630, 0.340), (0.295, 0.605), (0.155, 0.077)),
}
_UNSPECIFIED, _BT709, _SRGB_CURVE = 2, 1, 13
_HDR = {16: "PQ", 18: "HLG"}
_NAMED = {(_BT709, _SRGB_CURVE): "sRGB", (12, _SRGB_CURVE): "Display P3"}
_SIGNAL = np.linspace(0, 1, 4096)


def _power(gamma: float, offset: float = 0, slope: float = 1, knee: float = 0) -> Callable[[Array], Array]:
    """Light for a signal: a straight line up to the knee, and a power law above it."""
    return lambda signal: np.where(signal < knee, signal / slope, ((signal + offset) / (1 + offset)) ** gamma)


# Table 3, inverted.
_CURVES = dict.fromkeys((1, 6, 11, 12, 14, 15), _power(1 / 0.45, 0.0993, 4.5, 0.08124))
_CURVES |= {4: _power(2.2), 5: _power(2.8), 7: _power(1 / 0.45, 0.1115, 4.0, 0.0913), 8: _power(1), 17: _power(2.6)}
_CURVES[_SRGB_CURVE] = _power(2.4, 0.055, 12.92, 0.04045)


@lru_cache(maxsize=16)
def code_point_profile(primaries: int, transfer: int, is_full_range: bool = True) -> bytes | None:
    """None where the codes say nothing. Codes that cannot be printed give a profile that `check_printable` refuses."""
    if primaries == transfer == _UNSPECIFIED:
        return None
    primaries = _BT709 if primaries == _UNSPECIFIED else primaries
    transfer = _SRGB_CURVE if transfer == _UNSPECIFIED else transfer
    if is_full_range and (primaries, transfer) in _NAMED:
        return built_in(_NAMED[primaries, transfer]).data
    signal = _SIGNAL if is_full_range else _from_limited(255 * _SIGNAL)
    light = np.rint(65535 * _CURVES.get(transfer, _CURVES[_SRGB_CURVE])(signal)).astype(">u2")
    tags = dict.fromkeys(("rTRC", "gTRC", "bTRC"), b"curv\0\0\0\0" + len(light).to_bytes(4) + light.tobytes())
    if primaries not in _PRIMARIES or transfer not in _CURVES:
        tags["cicp"] = b"cicp\0\0\0\0" + bytes([min(primaries, 255), min(transfer, 255), 0, is_full_range])
    points = np.array(_PRIMARIES.get(primaries, SRGB_CHROMATICITIES))
    return with_tags(matrix_profile(f"H.273 primaries {primaries}, transfer {transfer}", points, 1.0), tags).data


def full_range(samples: NDArray[Any], bits: int) -> NDArray[Any]:
    """Samples on video's scale, which at 8 bits has black at 16 and white at 235, stretched to the whole scale."""
    signal = _from_limited(samples / 2 ** (bits - 8))
    return np.rint(signal * (2**bits - 1)).astype(samples.dtype)


def _from_limited(levels: Array) -> Array:
    return ((levels - 16) / 219).clip(0, 1)


def check_printable(profile: Profile) -> None:
    """Refuses HDR, which has no white to match to the paper, and codes whose meaning is not known here."""
    primaries, transfer = profile.tags.get("cicp", b"")[8:10].ljust(2, b"\0")
    is_unknown = profile.description.startswith("H.273") and "cicp" in profile.tags
    if transfer in _HDR or is_unknown:
        what = f"an HDR picture ({_HDR[transfer]})" if transfer in _HDR else f"in video codes {primaries}/{transfer}"
        raise InputError(f"is {what}, which cannot be printed as it is; export it as SDR, or give --source")


def gamma_profile(gamma: float | None, chromaticities: Array | None) -> bytes | None:
    """The profile for PNG's gamma and primaries, or None where those are sRGB's."""
    points = SRGB_CHROMATICITIES if chromaticities is None else chromaticities
    # The PNG specification has sRGB files say gamma 2.2, for readers that know no better.
    if np.allclose(points, SRGB_CHROMATICITIES, atol=0.002) and (gamma is None or abs(gamma - 2.2) < 0.03):
        return None
    return matrix_profile("PNG gamma and primaries", points, gamma).data
