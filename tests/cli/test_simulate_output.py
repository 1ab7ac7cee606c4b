import pytest

from tests.factories.elections import build_core_tables, build_marts, write_forecast_warehouse
from tests.processes import run_cli

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def warehouse_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("forecast") / "pollhouse.duckdb"
    return write_forecast_warehouse(path, build_core_tables() | build_marts())


@pytest.fixture(scope="module")
def senate_process(warehouse_path):
    return run_cli(
        "simulate", "--cycle=2012", "--office=senate", "--given=GA-special=-1.7", "-w", warehouse_path
    )


def test_simulate_prints_given_margin(senate_process):
    assert "-1.70" in senate_process.stdout


@pytest.mark.parametrize(
    "heading", ["Democratic seats", "Control of the Senate", "Tipping points", "poll_average"]
)
def test_simulate_prints_section_to_stdout(senate_process, heading):
    assert heading in senate_process.stdout


@pytest.mark.parametrize("note", ["2012-senate-GA-runoff", "SYNTHETIC", "No settled national House vote"])
def test_simulate_prints_note_to_stderr(senate_process, note):
    assert note in senate_process.stderr


def test_simulate_rejects_given_without_margin(warehouse_path):
    process = run_cli("simulate", "--cycle", 2012, "--given", "PA", "-w", warehouse_path)
    assert (process.returncode, process.stdout) == (2, "")
    assert "such as PA=-1.7" in process.stderr
