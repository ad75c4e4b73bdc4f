"""An RGB conversion sampled into a device link: curves, a lattice, curves. OpenColorIO runs it on pixels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lattreg_cli.arrays import Array
from lattreg_cli.colour import lab_to_xyz
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.icc.container import Profile
from lattreg_cli.icc.lut import IDENTITY_CURVES, decode_lut16
from lattreg_cli.parallel import CORES, in_order
from lattreg_cli.transform.cms import INTENTS, to_lab
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.disk_cache import Buffer, remembered
from lattreg_cli.transform.spaces import with_tags

GRIDS = (49, 65, 81, 97, 129)  # 129 is OpenColorIO's limit
USUAL_GRID = 65
MAX_MEAN_ERROR, MAX_P99_ERROR = (
    0.045,
    0.45,
)  # ΔE76; 10% inside the documented limits, since they are checked on a sample
_CHECK_COLOURS = 8192
_WIDE_CHROMA = 170  # of a primary, between Adobe RGB's and ProPhoto's; such spaces need a finer lattice
_RAMP = np.linspace(0, 1, 4096)  # the longest curve that lut16 holds
_NODES_IN_A_JOB = 2**17
_FLARE = 0.003  # keeps the square root's slope finite at black


@dataclass(frozen=True)
class Link:
    """All values are on 0-1. The lattice is interpolated in tetrahedra, as device links are."""

    nodes: NDArray[np.float32]  # (grid, grid, grid, 3), blue fastest
    input_curves: Array | None = None  # (entries, 3)
    output_curves: Array | None = None

    def __call__(self, pixels: NDArray[Any], dtype: DTypeLike = np.float32) -> NDArray[Any]:
        """Converts (..., columns, 3) pixels. Both types are uint8, uint16 or float32."""
        return self._chain(pixels, dtype)

    @cached_property
    def _chain(self) -> Any:
        # OpenColorIO is slow to load, and a picture that goes through the stored 8-bit table never needs it.
        from lattreg_cli.transform.engine import Chain, curves, lattice

        return Chain(curves(self.input_curves), lattice(self.nodes), curves(self.output_curves))


@dataclass(frozen=True)
class LinkError:
    """Printed ΔE76 against the exact conversion, over random source colours."""

    mean: float
    p99: float


def accurate_link(conversion: Conversion) -> Link | None:
    """The coarsest link that is measured to print like the exact conversion, if there is one."""
    _, a, b = to_lab(np.eye(3), conversion.source).T
    needed = USUAL_GRID if np.hypot(a, b).max() > _WIDE_CHROMA else 0.0
    for grid in GRIDS:
        if grid >= needed:
            link = build_link(conversion, grid)
            error = link_error(link, conversion)
            excess = max(error.mean / MAX_MEAN_ERROR, error.p99 / MAX_P99_ERROR)
            if excess <= 1:
                return link
            needed = grid * excess**0.5  # error falls with the square of the spacing, at best
    return None


def cached_link(conversion: Conversion) -> Link | None:
    """`accurate_link`, kept from run to run, since scripts convert one small picture at a time."""
    if not conversion.is_plain:
        # A gamut map serves one picture, and another printer's clip has corners that no finer lattice would follow.
        return build_link(conversion, USUAL_GRID)
    return _decoded(remembered(lambda: _encoded(accurate_link(conversion)), b"link", *identity(conversion)))


def _encoded(link: Link | None) -> bytes:
    """Floats: the sizes of the nodes and of the two sets of curves, and then those arrays. No link is no bytes."""
    if link is None:
        return b""
    parts = [
        np.empty(0) if part is None else part.ravel() for part in (link.nodes, link.input_curves, link.output_curves)
    ]
    sizes = [len(part) for part in parts]
    return np.concatenate([sizes, *parts], dtype="<f4").tobytes()


def _decoded(data: Buffer) -> Link | None:
    if not data:
        return None
    sizes, values = np.split(np.frombuffer(data, "<f4"), [3])
    nodes, *curves = np.split(values, np.cumsum(sizes[:2].astype(int)))
    grid = round(np.cbrt(len(nodes) / 3))
    input_curves, output_curves = (curve.reshape(-1, 3).astype(float) if len(curve) else None for curve in curves)
    return Link(nodes.reshape(grid, grid, grid, 3), input_curves, output_curves)


def identity(conversion: Conversion) -> tuple[bytes, ...]:
    """All that a plain conversion's results depend on. Programs stamp the same source profile with any date and ID."""
    source = conversion.source.data
    return (
        source[:24] + source[36:84] + source[100:],  # without the header's date and ID (ICC.1 7.2)
        conversion.printer.data,
        f"{conversion.intent} {conversion.bpc}".encode(),
    )


def link_error(link: Link, conversion: Conversion) -> LinkError:
    colours = quasi_random_rgb(_CHECK_COLOURS)
    linked, exact = in_order([partial(link, colours.astype(np.float32)), partial(conversion.exact, colours)])
    errors = np.sort(conversion.printed_difference(linked, exact))
    return LinkError(float(errors.mean()), float(errors[len(errors) * 99 // 100]))


def build_link(conversion: Conversion, grid: int, *, curves: bool = True) -> Link:
    """Without `curves` the link is a bare lattice, which is all that a .cube file holds."""
    printer, output_curves = conversion.printer, None
    if curves:
        printer, output_curves = _lift_output_curves(printer, conversion.intent)
    function = replace(conversion, printer=printer).unclipped
    link = sample(function, grid, input_curve(conversion.source) if curves else None)
    if conversion.keeps_white and output_curves is None:
        link.nodes[-1, -1, -1] = 1
    elif conversion.keeps_white and output_curves is not None:
        top = output_curves.argmax(axis=0)  # where each curve starts to clip
        output_curves = np.where(np.arange(len(output_curves))[:, None] >= top, 1.0, output_curves)
        link.nodes[-1, -1, -1] = np.maximum(link.nodes[-1, -1, -1], top / (len(output_curves) - 1) + 1e-6)
    return replace(link, output_curves=output_curves)


def sample(function: Callable[[Array], Array], grid: int = USUAL_GRID, curve: Array | None = None) -> Link:
    """A function of RGB, with nodes spaced evenly along `curve`. Its one or three outputs are clipped to 0-1."""
    axis = np.linspace(0, 1, grid) if curve is None else np.interp(np.linspace(0, 1, grid), curve, _RAMP)
    nodes = np.empty((grid, grid, grid, 3), np.float32)

    def fill(reds: NDArray[np.intp]) -> None:
        colours = np.stack(np.meshgrid(axis[reds], axis, axis, indexing="ij", copy=False), axis=-1)
        np.clip(function(colours), 0, 1, out=nodes[reds[0] : reds[-1] + 1])

    slabs = np.array_split(np.arange(grid), min(grid, max(CORES, grid**3 // _NODES_IN_A_JOB)))
    list(in_order(partial(fill, reds) for reds in slabs))
    return Link(nodes, None if curve is None else np.repeat(curve[:, None], 3, axis=1))


def input_curve(source: Profile) -> Array | None:
    """A curve that brings the source to about gamma 2, where a lattice does best; None if it is there already."""
    luminance = lab_to_xyz(to_lab(np.repeat(_RAMP[:, None], 3, axis=1), source))[:, 1]
    root = np.sqrt(np.maximum.accumulate(luminance.clip(0)) + _FLARE) + 0.01 * _RAMP  # strictly rising
    curve = (root - root[0]) / (root[-1] - root[0])
    return curve if np.abs(curve - _RAMP).max() > 0.1 else None


def _lift_output_curves(printer: Profile, intent: str) -> tuple[Profile, Array | None]:
    """The profile without the output curves of the intent's table, and those curves, where they clip.

    A lattice rounds off the corner of a clip, so such curves have to run after it. The forward tables take the curves
    in, which leaves the round trip, and so LittleCMS's black point, as it was.
    """
    table = INTENTS["relative" if intent == "absolute" else intent]
    inverse_name, forward_names = f"B2A{table}", {"A2B1", f"A2B{table}"}
    is_lut16 = all(printer.tags.get(name, b"").startswith(b"mft2") for name in (inverse_name, *forward_names))
    if not is_lut16 or printer.connection_space != "Lab ":
        return printer, None
    inverse = decode_lut16(printer.tags[inverse_name], printer.name)
    curves = inverse.output_curves
    steps = np.diff(curves, axis=0)
    rise_from_zero = curves.shape[1] == 3 and (steps >= 0).all() and not curves[0].any()
    clip = (steps[[0, -1]] == 0).any()
    if not (rise_from_zero and clip):
        return printer, None

    tags = {inverse_name: replace(inverse, output_curves=IDENTITY_CURVES).encode()}
    for name in forward_names:
        forward = decode_lut16(printer.tags[name], printer.name)
        knots = np.linspace(0, 1, len(forward.input_curves))
        joined = [np.interp(first, knots, then) for first, then in zip(curves.T, forward.input_curves.T, strict=False)]
        tags[name] = replace(forward, input_curves=np.stack(joined, axis=1)).encode()
    paper = {name: tag for name, tag in printer.tags.items() if name == "wtpt"}
    return with_tags(replace(printer, tags=paper), tags), curves
