"""Finding misread patches before they reach a profile.

`belonging` refuses another chart's readings, `outliers` finds those that their `neighbours` contradict, `slips`
proposes misread strips, `repair` tries them, and `screening` puts the findings into words.
"""

from lattreg_cli.screening.screening import Outlier, Repair, Screening, screen_readings

__all__ = ["Outlier", "Repair", "Screening", "screen_readings"]
