"""The documented place to import `screen_readings` from, for those who build a profile step by step."""

from lattreg_cli.screening import screen_readings

__all__ = ["screen_readings"]
