import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars_readstat import write_readstat

from pollhouse.files.tabular import read_coded_table, read_original_table, read_table
from tests.files.samples import COLUMNS


@pytest.fixture
def partly_labelled_path(tmp_path):
    """Return a Stata file in which two codes share a label, and one has none."""
    path = tmp_path / "a.dta"
    labels = {"N": {1: "Yes", 2: "No", 3: "No"}}
    pd.DataFrame({"N": [1, 2, 3, 4]}).to_stata(path, write_index=False, value_labels=labels)
    return path


@pytest.fixture(params=["sav", "dta"])
def labelled_table(request, tmp_path):
    path = tmp_path / f"a.{request.param}"
    frame = pl.DataFrame({"id": [10001.0, 10002.0], "n": [1.0, 2.0], "weight": [1.0, 0.5]})
    write_readstat(frame, path, value_labels={"n": {1: "Yes", 2: "No"}})
    return read_original_table(path, expected_columns=COLUMNS)


def test_read_table_replaces_only_labelled_codes(partly_labelled_path):
    table = read_table(partly_labelled_path, expected_columns=COLUMNS)
    assert table["n"].to_list() == ["Yes", "No", "No", "4"]


def test_read_coded_table_returns_codes_and_labels_separately(partly_labelled_path):
    table, labels = read_coded_table(partly_labelled_path, expected_columns=COLUMNS)
    assert table["n"].to_list() == [1, 2, 3, 4]
    assert labels == {"n": {"1": "Yes", "2": "No", "3": "No"}}


@pytest.mark.filterwarnings("error")
def test_read_table_reads_r_extension_type_without_warning(tmp_path):
    field = pa.field("n", pa.int32(), metadata={"ARROW:extension:name": "arrow.r.vctrs"})
    table = pa.table([[1, None]], schema=pa.schema([field]))
    with pa.ipc.new_file(tmp_path / "a.feather", table.schema) as file:
        file.write(table)
    assert read_table(tmp_path / "a.feather", expected_columns=COLUMNS)["n"].to_list() == ["1", None]


def test_original_rows_retain_codes_and_integers(labelled_table):
    assert labelled_table.rows.write_csv() == "id,n,weight\n10001,1,1.0\n10002,2,0.5\n"


def test_labelled_rows_replace_codes_with_labels(labelled_table):
    assert labelled_table.labelled_rows["n"].to_list() == ["Yes", "No"]


def test_missing_value_code_is_null_only_in_labelled_rows(tmp_path):
    write_readstat(pl.DataFrame({"n": [1.0, 99.0, None]}), tmp_path / "a.sav", missing_ranges={"n": [99]})
    table = read_original_table(tmp_path / "a.sav", expected_columns=COLUMNS)
    assert table.rows["n"].to_list() == [1, 99, None]
    assert table.labelled_rows["n"].to_list() == [1, None, None]
