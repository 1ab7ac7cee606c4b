"""The commands that read a warehouse or a file, run as a user runs them."""

import csv
import json
import shutil
import signal
import subprocess
import sys

import duckdb
import polars as pl
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse import export
from pollhouse.cli.output import format_table
from pollhouse.cli.refresh import parse_cycles
from pollhouse.files.formula_escaping import escape_formula, escape_formulas
from tests.processes import POLLHOUSE, run_cli, start_process, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def run_on_sample(sample_warehouse):
    return lambda *arguments: run_cli(*arguments, cwd=sample_warehouse.parent)


def test_sample_refresh_prints_one_line_per_stage(sample_warehouse):
    progress = sample_warehouse.with_name("stderr").read_text().partition("\n\n")[0]
    assert [line.split()[0] for line in progress.splitlines()] == [
        "Sources",
        "Core",
        "Models",
        "Marts",
        "Publish",
        "Report",
    ]


def test_sample_refresh_is_labelled_synthetic(sample_warehouse):
    assert sample_warehouse.with_name("stdout").read_text().startswith("SYNTHETIC DATA")


def test_query_prints_rows_to_stdout_in_each_format(run_on_sample):
    sql = "SELECT '=1+1' AS formula, -1.5::DOUBLE AS margin, NULL AS nothing, DATE '2024-11-05' AS day"
    as_json = run_on_sample("query", sql, "--format", "json")
    assert json.loads(as_json.stdout) == [
        {"formula": "=1+1", "margin": -1.5, "nothing": None, "day": "2024-11-05"}
    ]
    assert "SYNTHETIC" in as_json.stderr
    assert run_on_sample("query", sql, "--format", "csv").stdout.splitlines()[1] == "'=1+1,-1.5,,2024-11-05"
    assert run_on_sample("query", sql).stdout.splitlines()[2].split() == ["=1+1", "-1.50", "2024-11-05"]


@pytest.mark.parametrize(
    ("arguments", "exit_status", "cause"),
    [
        (("query", "DELETE FROM core.polls"), 1, "read-only"),
        (("query", "FROM core.pols"), 1, "polls"),
        (("query", " "), 1, "empty"),
        (("query", "SELECT 1", "--warehouse", "absent.duckdb"), 1, "pollhouse refresh"),
        (("refresh", "--add", "polls.csv"), 2, "KIND=PATH"),
        (("refresh", "--add", "polls=absent.csv"), 2, "absent.csv"),
        (("refresh", "--mirror", "absent"), 2, "absent: no such directory"),
        (("refresh", "--warehouse", "core.duckdb"), 2, "cannot be named"),
        (("backfill", "2014-2008"), 2, "ascending range"),
        (("export", "out", "--table", "core.pols"), 2, "core.pols"),
        (("lineage", "core.pols"), 2, "Is it core.polls"),
        (("rollback",), 1, "no previous version"),
    ],
)
def test_invalid_command_prints_cause_without_traceback(run_on_sample, arguments, exit_status, cause):
    process = run_on_sample(*arguments)
    assert (process.returncode, process.stdout) == (exit_status, "")
    assert cause in process.stderr
    assert "Traceback" not in process.stderr


def test_status_lists_runs_sources_and_templates(run_on_sample):
    process = run_on_sample("status", "--format", "json")
    status = json.loads(process.stdout)
    assert [run["outcome"] for run in status["runs"]] == ["published"]
    assert {source["status"] for source in status["sources"]} == {"loaded"}
    assert "synthetic-results-2026.csv" in process.stderr


def test_check_needs_no_warehouse(tmp_path):
    (tmp_path / "typed.csv").write_text(
        "Cycle;Office;State;Candidate;Party;Votes\n"
        "2026;Senate;Georgia;Democrat A;D;450\n2026;Senate;Georgia;Republican B;R;550\n"
    )
    process = run_cli("check", "results", "typed.csv", "-f", "csv", cwd=tmp_path)
    (race,) = csv.DictReader(process.stdout.splitlines())
    assert process.stderr == "typed.csv passes its checks. Rows for core.races: 1.\n"
    assert (race["race_id"], float(race["margin"])) == ("2026-senate-GA", -10)
    assert [file.name for file in tmp_path.iterdir()] == ["typed.csv"]


@pytest.mark.parametrize(("format", "read_file"), [("parquet", pl.read_parquet), ("csv", pl.read_csv)])
def test_export_writes_all_rows_to_synthetic_file(run_on_sample, tmp_path, format, read_file):
    run_on_sample("export", tmp_path, "--table", "marts.poll_accuracy", "--format", format)
    expected = json.loads(run_on_sample("query", "FROM marts.poll_accuracy", "-f", "json").stdout)
    assert read_file(tmp_path / f"synthetic.marts.poll_accuracy.{format}").to_dicts() == expected


@pytest.mark.parametrize("arguments", [["--help"], ["status"], ["query", "SELECT 1"]])
def test_quick_commands_import_no_heavy_library(sample_warehouse, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "pollhouse", *arguments]
    process = subprocess.run(command, cwd=sample_warehouse.parent, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"prefect", "great_expectations", "sklearn", "pandas", "polars"}


def test_export_accepts_single_table_name(sample_warehouse, tmp_path):
    (path,) = export(tmp_path, "core.states", warehouse=sample_warehouse)
    assert pl.read_parquet(path).height == 51


def test_format_table_omits_negative_zero():
    assert format_table(["error"], [[-0.001], [-2.0]]).split()[2:] == ["0.00", "-2.00"]


def test_query_writes_booleans_like_export(run_on_sample):
    output = run_on_sample("query", "SELECT true AS yes, false AS no", "-f", "csv").stdout
    assert output == pl.select(yes=True, no=False).write_csv()


def test_national_margin_defaults_to_president(run_on_sample):
    poll = ("margin", "--dem", 48, "--rep", 45, "--n", 800, "--days", 1, "--national")
    default_process = run_on_sample(*poll)
    assert "for president at 1 day with" in default_process.stderr
    assert default_process.stdout == run_on_sample(*poll, "--office", "President").stdout


def test_parse_cycles_expands_ranges():
    assert parse_cycles("2008-2010, 2016") == [2008, 2009, 2010, 2016]


@given(st.text("=+-@1.e A(\t", max_size=5))
def test_formula_escaping_agrees_for_values_and_frames(text):
    escaped = escape_formula(text)
    assert escape_formulas(pl.DataFrame({"cell": [text]})).item() == escaped
    assert not escaped.startswith(("=", "@", "\t"))
    assert not (escaped.startswith(("+", "-")) and set(escaped) & set("A(=@"))


def test_query_json_renames_duplicate_columns(run_on_sample):
    output = run_on_sample("query", "SELECT 1 AS x, 2 AS x, 3 AS x_1", "-f", "json").stdout
    assert json.loads(output) == [{"x": 1, "x_2": 2, "x_1": 3}]


def test_interrupted_query_prints_nothing(sample_warehouse):
    endless_query = "SELECT sum(hash(range)) FROM range(1000000000000)"
    with start_process(
        *POLLHOUSE, "query", endless_query, cwd=sample_warehouse.parent, stderr=subprocess.PIPE, text=True
    ) as process:
        wait_until(lambda: psutil.Process(process.pid).cpu_times().user > 2)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == ""
    assert process.returncode == -signal.SIGINT


def test_query_reads_staging_table(run_on_sample):
    output = run_on_sample(
        "query",
        "SELECT count(*) AS n FROM staging.source_ranks JOIN meta.sources USING (source)",
        "-f",
        "json",
    )
    assert json.loads(output.stdout)[0]["n"] > 20


def test_lineage_shows_inputs_and_consumers(run_on_sample):
    inputs_text, _, consumers_text = run_on_sample("lineage", "core.turnout").stdout.partition(
        "core.turnout feeds:"
    )
    assert "source.sample_turnout" in inputs_text
    assert "model.likely_voters" in consumers_text


def test_lineage_matches_meta_lineage(run_on_sample):
    lineage_records = json.loads(run_on_sample("query", "FROM meta.lineage", "-f", "json").stdout)
    output = [line.split(" <- ") for line in run_on_sample("lineage").stdout.splitlines()]
    assert {(node, name) for node, inputs in output for name in inputs.split(", ")} == {
        (edge["node"], edge["input"]) for edge in lineage_records
    }


def test_lineage_prints_mermaid(run_on_sample):
    assert run_on_sample("lineage", "core.turnout", "-f", "mermaid").stdout.startswith("flowchart LR")


@pytest.mark.parametrize(
    ("poll", "sentence"),
    [
        (("--dem", 30, "--rep", 68), "The Republican's chance of winning is over 99%."),
        (("--dem", 48, "--rep", 48), "The race is a toss-up."),
    ],
)
def test_margin_describes_win_probability(run_on_sample, poll, sentence):
    assert sentence in run_on_sample("margin", *poll, "--n", 800).stderr


def test_simulate_lists_given_races_and_assumed_matchups(sample_warehouse, tmp_path):
    with duckdb.connect(shutil.copy(sample_warehouse, tmp_path)) as connection:
        connection.execute("""
            UPDATE core.races SET source = (SELECT min(source) FROM core.polls)
            WHERE race_id IN ('2026-senate-GA', '2026-senate-TX')
        """)
    process = run_cli("simulate", "--cycle", 2026, "--office", "senate", "--given", "ME=-1.7", cwd=tmp_path)
    assert "Taken as known: ME -1.7." in process.stderr
    assert "may not be on the ballot: GA, TX." in process.stderr


@pytest.mark.parametrize("arguments", [["status"], ["query", "FROM marts.newer"]])
def test_format_1_warehouse_prints_upgrade_advice(sample_warehouse, tmp_path, arguments):
    with duckdb.connect(shutil.copy(sample_warehouse, tmp_path)) as connection:
        connection.execute("UPDATE meta.warehouse SET format_version = 1")
    assert "Run `pollhouse refresh --sample` to add" in run_cli(*arguments, cwd=tmp_path).stderr
    assert "earlier release" not in run_cli(*arguments, cwd=sample_warehouse.parent).stderr
