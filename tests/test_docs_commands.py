"""The commands in the manual work as written."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from lattreg_cli.cli.main import main
from sample_data.measure import measure_chart

ROOT = Path(__file__).resolve().parent.parent


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "commands.py"))
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "run: python docs/commands.py"


def code_blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL))


def run_commands(page, lattreg):
    shutil.copytree(ROOT / "sample_data", "sample_data")
    for command in re.split(r"\n| && ", code_blocks(page, "sh").strip()):
        match shlex.split(command, comments=True):
            case ["python3", "-m", "venv", _] | [".", _] | ["pip" | ".venv/bin/pip" | ".venv/bin/pytest", *_]:
                pass  # what installed and started this test
            case ["lattreg", *arguments]:
                lattreg(*arguments)
            case ["python", "-m", "sample_data.measure", chart, readings]:
                measure_chart(Path(chart), Path(readings))
            case _:
                pytest.fail(f"cannot run {command}")


def test_the_readme(lattreg):
    run_commands("README.md", lattreg)
    assert {"measurements.icc", "report.html", "image.print.tif", "chart.csv"} <= {p.name for p in Path().rglob("*")}


def test_the_python_examples(lattreg, capsys):
    shutil.copytree(ROOT / "sample_data", "sample_data")
    exec(code_blocks("docs/python.md", "python"), {})
    assert "Print error" in capsys.readouterr().out and Path("print.tif").exists()


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_walkthrough(lattreg):
    run_commands("docs/walkthrough.md", lattreg)
    assert "verdict Excellent" in Path("glossy.html").read_text("utf-8") and Path("image.print.tif").exists()


@pytest.mark.parametrize("typed, offered", [("ev", "evaluate"), ("chart --ver", "--verify")])
def test_shell_completion(typed, offered):
    words = {"COMP_WORDS": f"lattreg {typed}", "COMP_CWORD": str(len(typed.split()))}
    result = CliRunner().invoke(main, prog_name="lattreg", env={"_LATTREG_COMPLETE": "bash_complete", **words})
    assert result.stdout == f"plain,{offered}\n"
