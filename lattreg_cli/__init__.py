"""ICC profiles for RGB printers, by lattice regression.

Colours are (..., 3) float64 arrays throughout: RGB on 0-1, XYZ with white at Y = 1, and D50 Lab with L* on 0-100.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lattreg_cli.errors import CheckFailed, InputError

if TYPE_CHECKING:
    from lattreg_cli.api.apply import Batch, Job, convert_image, convert_images
    from lattreg_cli.api.chart import MadeChart, make_chart
    from lattreg_cli.api.evaluate import Accuracy, evaluate
    from lattreg_cli.api.export import Exported, export
    from lattreg_cli.api.inspect import inspect
    from lattreg_cli.api.lookup import lookup
    from lattreg_cli.api.profile import MadeProfile, make_profile
    from lattreg_cli.api.restore import restore_image

_MODULES = {
    "make_profile": "profile",
    "MadeProfile": "profile",
    "evaluate": "evaluate",
    "Accuracy": "evaluate",
    "convert_image": "apply",
    "convert_images": "apply",
    "Batch": "apply",
    "Job": "apply",
    "make_chart": "chart",
    "MadeChart": "chart",
    "export": "export",
    "Exported": "export",
    "restore_image": "restore",
    "inspect": "inspect",
    "lookup": "lookup",
}
__all__ = ["CheckFailed", "InputError", *_MODULES]


def __getattr__(name: str) -> Any:
    """Each function is loaded on first use, so that `--help` does not wait for numpy, nor `apply` for scipy."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.api.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
