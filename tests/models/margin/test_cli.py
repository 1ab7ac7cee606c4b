"""The `margin` command."""

import json
import shlex

import pytest

from pollhouse import margin
from tests.processes import run_cli


@pytest.fixture(scope="module")
def completed_process(warehouse_path):
    arguments = shlex.split("--dem 48 --rep 45 --n 800 --partisan R --pollster 'LR Polls' --design-effect 4")
    return run_cli("margin", *arguments, "--format", "json", "-w", warehouse_path)


def test_margin_command_passes_options_to_api(completed_process, warehouse_path):
    total_error, _ = json.loads(completed_process.stdout)
    expected = margin(
        48, 45, 800, partisan="R", pollster="LR Polls", design_effect=4, warehouse=warehouse_path
    )
    assert total_error["margin"] == pytest.approx(expected.expected_margin, abs=1e-4)
    assert total_error["lo95"] == pytest.approx(expected.total_error.lo95, abs=1e-4)


def test_margin_command_prints_textbook_interval(completed_process):
    _, textbook = json.loads(completed_process.stdout)
    assert textbook["margin"] == pytest.approx(3, abs=0.01)
    assert textbook["moe95"] == pytest.approx(2 * 6.68, abs=0.01)


def test_margin_command_names_pollster_and_sponsor(completed_process):
    assert "Allowing for the lean of Leaning Research and of a Republican sponsor" in completed_process.stderr


def test_margin_command_warns_of_synthetic_data(completed_process):
    assert "SYNTHETIC" in completed_process.stderr
