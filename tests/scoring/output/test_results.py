import json
import zipfile

import polars as pl
import pytest

from pollhouse import score_poll
from pollhouse.errors import UsageError
from tests.factories.polls import build_2018_poll


@pytest.fixture(scope="module")
def scored(sample_warehouse):
    """Return a scored poll in which one answer and one group look like formulas."""
    labels = pl.col("response", "region").replace({"3": "=1+1", "North": "=A1"})
    return score_poll(build_2018_poll().with_columns(labels), warehouse=sample_warehouse, by="region")


@pytest.fixture(scope="module")
def output_directory(scored, tmp_path_factory):
    directory = tmp_path_factory.mktemp("output")
    for name in ("results.xlsx", "results.json", "tables"):
        scored.save(directory / name)
    return directory


@pytest.fixture(scope="module")
def json_document(output_directory):
    return json.loads((output_directory / "results.json").read_text())


@pytest.fixture(scope="module")
def worksheets(output_directory):
    return pl.read_excel(
        output_directory / "results.xlsx", sheet_id=0, has_header=False, infer_schema_length=0
    )


def test_json_matches_tables(scored, json_document):
    assert json_document["crosstabs"] == scored.tables.crosstabs.to_dicts()


def test_json_notes_flag_synthetic_warehouse(json_document):
    assert "SYNTHETIC" in json_document["notes"][0]


def test_csv_escapes_formulas(output_directory):
    assert "'=1+1" in pl.read_csv(output_directory / "tables/toplines.csv")["answer"]


def test_workbook_has_worksheet_for_each_applicable_table(worksheets):
    assert list(worksheets) == ["Toplines", "Crosstabs", "Turnout", "Scenarios", "Method"]


def test_workbook_margin_matches_tables(scored, worksheets):
    value_by_label = {label: value for label, value, _ in worksheets["Toplines"].rows()}
    assert float(value_by_label["Democrat minus Republican"]) == scored.tables.margins["margin"].item()


def test_workbook_writes_formulas_as_text(output_directory, worksheets):
    assert "=1+1" in worksheets["Toplines"].to_series(0)
    with zipfile.ZipFile(output_directory / "results.xlsx") as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


def test_save_rejects_unsupported_suffix(scored, tmp_path):
    with pytest.raises(UsageError, match="directory for CSV"):
        scored.save(tmp_path / "results.pdf")
