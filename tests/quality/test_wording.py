import pytest

from lattreg_cli.findings import Finding
from lattreg_cli.quality.wording import without_options, without_repeats


@pytest.mark.parametrize(
    ("message", "for_customers"),
    [
        ("the error, 1.2, is over the limit of 1 (--max-mean)", "the error, 1.2, is over the limit of 1"),
        ("weak-ink (--strict): Cyan is weak. To go on, add --accept weak-ink.", "weak-ink: Cyan is weak."),
        ("Print it again, or add --accept uneven.", "Print it again."),
        ("They glow as measured; --uv sets how far (0 for LED lamps)", "They glow as measured"),
        ("More patches would pay. The command lattreg chart --refine makes them.", "More patches would pay."),
        ("Give it to `lattreg profile`.", ""),
        ("Patch 3 (A3) of a--b.csv is off.\nSo is b* -4.", "Patch 3 (A3) of a--b.csv is off.\nSo is b* -4."),
    ],
)
def test_a_customer_reads_no_command_line(message, for_customers):
    assert without_options(message) == for_customers


def test_a_failure_does_not_list_its_findings_patches_again():
    finding = Finding("misread", "corrected", "Rows 3, 9 and 12 are left out.", "", "")
    failures = [f"misread: {finding.seen} Add --accept misread.", "the mean is too high"]
    assert without_repeats(failures, [finding]) == ["misread: see above. Add --accept misread.", failures[1]]
