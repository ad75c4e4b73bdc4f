"""The checks of a print and its readings, which `profile`, `evaluate` and `compare` share."""

from lattreg_cli.checks.change import Cause, Change, Difference, difference_from, explain_change

__all__ = ["Cause", "Change", "Difference", "difference_from", "explain_change"]
