"""Checking a measured chart before a profile is built from it: the readings first, and then the print itself."""

from lattreg_cli.screening.screen import Outlier, Repair, Screening, screen_readings

__all__ = ["Outlier", "Repair", "Screening", "screen_readings"]
