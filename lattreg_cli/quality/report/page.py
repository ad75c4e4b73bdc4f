from lattreg_cli.quality.report.frame import report_output, write_page  # noqa: F401
