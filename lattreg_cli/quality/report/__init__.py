"""Self-contained HTML reports. `page` is what they share, and `accuracy` is that of `evaluate` and `profile`."""

from typing import Any


def write_report(path: Any, summary: Any, failures: Any, inputs: Any = ()) -> None:
    from lattreg_cli.quality.report import accuracy, page

    accuracy.write_report(page.report_output(path, inputs), summary, failures)
