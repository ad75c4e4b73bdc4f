"""The checks of a print and its readings, which `profile`, `evaluate` and `compare` share. Start at pipeline.py."""

from lattreg_cli.checks.change import Cause, Change, Difference, difference_from, explain_change
from lattreg_cli.checks.misreads import Misreads
from lattreg_cli.checks.pipeline import Examination, ExaminedTest, examine, examine_test

__all__ = [
    "Cause",
    "Change",
    "Difference",
    "Examination",
    "ExaminedTest",
    "Misreads",
    "difference_from",
    "examine",
    "examine_test",
    "explain_change",
]
