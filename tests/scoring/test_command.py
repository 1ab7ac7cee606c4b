"""Tests of `pollhouse score`."""

import csv
import re
import shlex
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from pollhouse.cli import app
from tests.factories.polls import build_2016_poll, build_2018_poll
from tests.processes import run_cli

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"
EXPORT_WITH_TITLE_AND_TOTAL = """Autumn survey;;;;

ID;Intent;Age;Weight;House choice
007;Yes, definitely;65+;1,5;Democrat
008;I already voted (early or absentee);30-44;0,5;Republican
;;;;
009; no ;18-29;1;
Total;;;3;
"""
EXPORT_WITH_UNKNOWN_HEADERS = """Q1,Call Date,Q2. Senate vote,file_region
definitely,10/18/2018,A (D),North
probably,10/19/2018,B (R),South
"""


@pytest.fixture(scope="module")
def successful_run(sample_warehouse, tmp_path_factory):
    poll_path = tmp_path_factory.mktemp("valid") / "poll.csv"
    poll_path.write_text(EXPORT_WITH_TITLE_AND_TOTAL, "utf-16")
    result = run_cli("score", poll_path, "--cycle", 2026, "--warehouse", sample_warehouse)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def invalid_poll_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("invalid")
    (directory / "poll.csv").write_text("intent,age\nno,30\nsomeday,40\n")
    (directory / "poll-mapping.toml").write_text("# Existing")
    return directory


@pytest.fixture(scope="module")
def failed_run(sample_warehouse, invalid_poll_directory):
    return run_cli("score", "poll.csv", "--warehouse", sample_warehouse, cwd=invalid_poll_directory)


@pytest.fixture(scope="module")
def score_unknown_headers(sample_warehouse, tmp_path_factory):
    """Return a function that scores `EXPORT_WITH_UNKNOWN_HEADERS` and returns stderr on one line."""
    directory = tmp_path_factory.mktemp("unknown")
    (directory / "our poll.csv").write_text(EXPORT_WITH_UNKNOWN_HEADERS)

    def run_score(*arguments):
        result = run_cli("score", "our poll.csv", "--warehouse", sample_warehouse, *arguments, cwd=directory)
        return " ".join(result.stderr.split())

    return run_score


@pytest.fixture(scope="module")
def unmapped_stderr(score_unknown_headers):
    """Return stderr of the run without a mapping, which also writes the starter mapping."""
    return score_unknown_headers()


@pytest.fixture
def documentation(sample_warehouse, tmp_path, monkeypatch):
    """Return the text of the documentation, in a working directory with the files that its examples use."""
    monkeypatch.chdir(tmp_path)
    Path("pollhouse.duckdb").symlink_to(sample_warehouse)
    build_2018_poll().write_csv("poll.csv")
    build_2016_poll().write_csv("polls-2016.csv")
    pages = [(DOCS_DIRECTORY / name).read_text() for name in ("tutorial-pollster.md", "score.md")]
    text = "".join(pages).replace("\\\n", "")
    for file_name, content in re.findall(r"(?ms)^cat > (\S+) <<'END'\n(.*?)^END", text):
        Path(file_name).write_text(content)
    return text


def test_score_writes_respondent_rows_to_stdout(successful_run):
    rows = list(csv.DictReader(successful_run.stdout.splitlines()))
    assert [row["ID"] for row in rows] == ["007", "008", "009"]
    assert float(rows[0]["turnout_probability"]) > 0.5 > float(rows[2]["turnout_probability"])


@pytest.mark.parametrize(
    "expected_text",
    [
        "SYNTHETIC",
        "Predictors used: intent, age.",
        "which --mapping can name: ID.",
        "Population: adults",
        "Excluded as a total: line 8.",
        "Brier",
    ],
)
def test_score_writes_summary_to_stderr(successful_run, expected_text):
    assert expected_text in successful_run.stderr


def test_score_writes_methods_table_to_stderr(successful_run):
    (cutoff_line,) = (
        line for line in successful_run.stderr.splitlines() if line.startswith("intent_definitely")
    )
    assert cutoff_line.split()[1:7] == ["3", "66.7", "2", "75.0", "25.0", "+50.0"]


def test_unknown_answer_exits_with_status_1_and_no_rows(failed_run):
    assert (failed_run.returncode, failed_run.stdout) == (1, "")


@pytest.mark.parametrize("expected_text", ["poll.csv", "line 3", "someday", "plan_early"])
def test_unknown_answer_error_names_file_line_value_and_choices(failed_run, expected_text):
    assert expected_text in failed_run.stderr


def test_starter_mapping_does_not_overwrite_existing_file(failed_run, invalid_poll_directory):
    assert "--mapping poll-mapping-2.toml" in failed_run.stderr
    assert 'someday = "?"' in (invalid_poll_directory / "poll-mapping-2.toml").read_text()
    assert (invalid_poll_directory / "poll-mapping.toml").read_text() == "# Existing"


def test_starter_mapping_path_is_shell_quoted(unmapped_stderr):
    assert "--mapping 'our poll-mapping.toml'" in unmapped_stderr


@pytest.mark.usefixtures("unmapped_stderr")
def test_advice_names_unused_columns_that_would_change_guess(score_unknown_headers):
    stderr = score_unknown_headers("--mapping", "our poll-mapping.toml")
    assert "Both parties are among the answers of Q2. Senate vote." in stderr
    assert "Give --cycle, or name the day of the interviews (Call Date?)" in stderr
    assert "The poll has file_region. If it came from a voter file" in stderr


@pytest.mark.usefixtures("unmapped_stderr")
def test_advice_omits_options_that_were_given(score_unknown_headers):
    stderr = score_unknown_headers(
        "--mapping", "our poll-mapping.toml", "--cycle", 2018, "--population", "registered"
    )
    assert "Expected turnout" in stderr
    assert "--cycle" not in stderr
    assert "--population" not in stderr


def test_documented_commands_run(documentation):
    commands = re.findall(r"(?m)^pollhouse (.*) > scored.csv$", documentation)
    assert len(commands) == documentation.count("\npollhouse ") == 4
    for command in commands:
        result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
        assert len(result.stdout.splitlines()) == 801
        assert "Democrat minus Republican" in result.stderr
    assert "Weighting" in pl.read_excel("results.xlsx", sheet_id=0, has_header=False, infer_schema_length=0)


def test_documented_python_example_runs(documentation):
    (program,) = re.findall(r"(?ms)^```python\n(.*?)^```", documentation)
    exec(program, {})
    assert Path("results.json").exists()
