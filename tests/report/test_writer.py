import subprocess
import sys

import pytest

from pollhouse.errors import PollhouseError
from pollhouse.report import write_report
from tests.processes import run_cli


@pytest.fixture(scope="module")
def warehouse(open_sample_copy, sample_report):
    """Open a copy of the sample warehouse. Writing `sample_report` has cached its chart library."""
    with open_sample_copy() as warehouse:
        yield warehouse


@pytest.fixture(scope="module")
def subprocess_report(warehouse, tmp_path_factory):
    """Write a report in a new process, and return its path and the names of the imported modules."""
    path = tmp_path_factory.mktemp("subprocess") / "report.html"
    script = (
        "import sys, pathlib, pollhouse, pollhouse.report as report;"
        "report.write_report(pollhouse.Warehouse(sys.argv[1]), pathlib.Path(sys.argv[2]));"
        "print(*sys.modules)"
    )
    stdout = subprocess.check_output([sys.executable, "-c", script, warehouse.path, path], text=True)
    return path, set(stdout.split())


def test_write_report_replaces_report_through_symlink(warehouse, tmp_path):
    report_path = tmp_path / "new" / "report.html"
    write_report(warehouse, report_path)
    expected_content = report_path.read_bytes()
    report_path.write_bytes(expected_content[:1000])
    link_path = tmp_path / "link.html"
    link_path.symlink_to(report_path)

    write_report(warehouse, link_path)

    assert link_path.is_symlink()
    assert report_path.read_bytes() == expected_content
    assert list(report_path.parent.iterdir()) == [report_path]


@pytest.mark.parametrize("content", [b"<!doctype html><title>My notes on pollhouse</title>", b"\xff\x00"])
def test_write_report_does_not_overwrite_unrelated_file(warehouse, tmp_path, content):
    path = tmp_path / "notes.html"
    path.write_bytes(content)
    with pytest.raises(PollhouseError, match=r"notes\.html exists and is not a pollhouse report"):
        write_report(warehouse, path)
    assert path.read_bytes() == content


def test_write_report_rejects_directory(warehouse, tmp_path):
    with pytest.raises(PollhouseError, match="is not a pollhouse report"):
        write_report(warehouse, tmp_path)


def test_write_report_error_names_unwritable_path(warehouse):
    with pytest.raises(PollhouseError, match=r"Cannot write the report to .*report\.html"):
        write_report(warehouse, warehouse.path / "report.html")


def test_write_report_with_cached_library_avoids_heavy_imports(subprocess_report):
    _, module_names = subprocess_report
    assert not module_names & {"prefect", "great_expectations", "sklearn", "pandas", "vl_convert"}


def test_write_report_imports_neither_sources_nor_pipeline(subprocess_report):
    _, module_names = subprocess_report
    assert not module_names & {"pollhouse.sources", "pollhouse.pipeline"}


def test_write_report_is_deterministic(subprocess_report, sample_report):
    path, _ = subprocess_report
    assert path.read_bytes() == sample_report.read_bytes()


def test_report_command_writes_next_to_warehouse(warehouse):
    result = run_cli("report", cwd=warehouse.path.parent)
    assert result.returncode == 0
    assert result.stdout.strip() == str(warehouse.path.with_suffix(".html"))
    assert "SYNTHETIC" in result.stderr


def test_report_command_does_not_overwrite_warehouse(warehouse):
    result = run_cli("report", "--output", "pollhouse.duckdb", cwd=warehouse.path.parent)
    assert result.returncode == 1
    assert "was not overwritten" in result.stderr
