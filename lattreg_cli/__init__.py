"""ICC profiles for RGB printers, by lattice regression.

Colours are (..., 3) arrays: RGB on 0-1, XYZ with white at Y = 1, and D50 Lab with L* on 0-100.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from lattreg_cli.errors import CheckFailed as CheckFailed, InputError as InputError

if TYPE_CHECKING:
    from lattreg_cli.api.apply import (
        Batch as Batch,
        Job as Job,
        convert_image as convert_image,
        convert_images as convert_images,
    )
    from lattreg_cli.api.chart import MadeChart as MadeChart, make_chart as make_chart
    from lattreg_cli.api.compare import Comparison as Comparison, ComparisonRow as ComparisonRow, compare as compare
    from lattreg_cli.api.evaluate import Accuracy as Accuracy, evaluate as evaluate
    from lattreg_cli.api.export import Exported as Exported, export as export
    from lattreg_cli.api.inspect import Inspection as Inspection, Survey as Survey, inspect as inspect
    from lattreg_cli.api.lookup import (
        Lookup as Lookup,
        Lookups as Lookups,
        Match as Match,
        lookup as lookup,
        lookup_each as lookup_each,
    )
    from lattreg_cli.api.opened_profile import OpenedProfile as OpenedProfile, open_profile as open_profile
    from lattreg_cli.api.profile import MadeProfile as MadeProfile, make_profile as make_profile
    from lattreg_cli.api.restore import Restored as Restored, restore_image as restore_image

_MODULES = {
    "make_profile": "profile",
    "MadeProfile": "profile",
    "open_profile": "opened_profile",
    "OpenedProfile": "opened_profile",
    "evaluate": "evaluate",
    "Accuracy": "evaluate",
    "compare": "compare",
    "Comparison": "compare",
    "ComparisonRow": "compare",
    "convert_image": "apply",
    "convert_images": "apply",
    "Batch": "apply",
    "Job": "apply",
    "make_chart": "chart",
    "MadeChart": "chart",
    "export": "export",
    "Exported": "export",
    "restore_image": "restore",
    "Restored": "restore",
    "inspect": "inspect",
    "Inspection": "inspect",
    "Survey": "inspect",
    "lookup": "lookup",
    "lookup_each": "lookup",
    "Lookup": "lookup",
    "Lookups": "lookup",
    "Match": "lookup",
}

# Type checkers go by the imports above. If they saw __getattr__, they would accept any misspelt name.
if not TYPE_CHECKING:
    __all__ = ["CheckFailed", "InputError", *_MODULES]

    def __getattr__(name: str) -> object:
        """Each name is loaded on first use, so that `--help` does not wait for numpy, nor `apply` for scipy."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.api.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
