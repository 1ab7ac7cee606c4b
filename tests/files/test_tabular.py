import gzip
import zipfile

import polars as pl
import pytest

from pollhouse.errors import InputError
from pollhouse.files import delimited, formats
from pollhouse.files.tabular import read_original_table, read_selected_columns, read_table
from tests.files.samples import (
    BINARY_WRITERS,
    COLUMNS,
    EXPECTED_ROWS,
    TYPED_FRAME,
    read_content,
    write_file,
)

CSV_WITH_OTHER_COLUMNS = "name,Sample Size,,line\nA,1,2,3\n"
LARGE_CSV = b"n\n" + b"1\n" * 5000


@pytest.fixture(params=["csv", *BINARY_WRITERS])
def selection(request, tmp_path):
    """Return the selection of one expected column out of three, from a file of each format."""
    path = tmp_path / f"a.{request.param}"
    frame = pl.DataFrame({"County": ["X", "Y", "Z"], "name": ["A", "B", "A"], "Wave": [1, 2, 1]})
    write_frame = BINARY_WRITERS.get(request.param, pl.DataFrame.write_csv)
    write_frame(frame.cast({"Wave": pl.Int32}), path)
    return read_selected_columns(path, expected_columns=COLUMNS)


@pytest.fixture
def multi_block_selection(tmp_path, monkeypatch):
    """Return a selection from a file with many blocks, blank rows and a duplicate column name."""
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 64)
    content = "name,x,x\n" + "".join(f'A,{index},"a\nb"\n \n\n' for index in range(30))
    return read_selected_columns(write_file(tmp_path, content), expected_columns=COLUMNS)


@pytest.mark.parametrize("suffix", BINARY_WRITERS)
def test_read_table_returns_same_rows_for_each_format(tmp_path, suffix):
    path = tmp_path / f"file [1].{suffix}"
    BINARY_WRITERS[suffix](TYPED_FRAME, path)
    assert read_table(path, expected_columns=COLUMNS).select(COLUMNS).rows() == EXPECTED_ROWS


def test_read_table_converts_other_headers_to_snake_case(tmp_path):
    table = read_content(tmp_path, CSV_WITH_OTHER_COLUMNS)
    assert table.columns == ["name", "sample_size", "column_3", "line_", "line"]


@pytest.mark.parametrize("suffix", BINARY_WRITERS)
def test_read_table_rejects_truncated_binary_file(tmp_path, suffix):
    complete_path = tmp_path / f"complete.{suffix}"
    BINARY_WRITERS[suffix](pl.DataFrame({"n": range(5000)}).cast(pl.Float64), complete_path)
    content = complete_path.read_bytes()
    with pytest.raises(InputError, match=f"file.{suffix}"):
        read_content(tmp_path, content[: len(content) // 2], f"file.{suffix}")


@pytest.mark.parametrize("suffix", BINARY_WRITERS)
def test_read_table_rejects_html_with_binary_suffix(tmp_path, suffix):
    with pytest.raises(InputError, match=f"file.{suffix}"):
        read_content(tmp_path, "<html>Forbidden</html>", f"file.{suffix}")


@pytest.mark.parametrize("suffix", BINARY_WRITERS)
def test_read_table_rejects_binary_file_without_rows(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    BINARY_WRITERS[suffix](TYPED_FRAME.clear(), path)
    with pytest.raises(InputError, match="no rows"):
        read_table(path, expected_columns=COLUMNS)


def test_read_table_rejects_missing_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_table(tmp_path / "missing.csv", expected_columns=COLUMNS)


def test_read_table_rejects_directory(tmp_path):
    with pytest.raises(InputError, match="Is a directory"):
        read_table(tmp_path, expected_columns=COLUMNS)


@pytest.mark.parametrize("content", [LARGE_CSV, gzip.compress(LARGE_CSV)], ids=["plain", "gzip"])
def test_read_table_limits_uncompressed_size_of_text(tmp_path, monkeypatch, content):
    monkeypatch.setattr(formats, "MAX_UNCOMPRESSED_BYTES", 5000)
    with pytest.raises(InputError, match="over the limit of 5,000"):
        read_content(tmp_path, content)


def test_read_table_limits_uncompressed_size_of_workbook(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_UNCOMPRESSED_BYTES", 5000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet", LARGE_CSV)
    with pytest.raises(InputError, match="over the limit of 5,000"):
        read_table(tmp_path / "a.xlsx", expected_columns=COLUMNS)


def test_read_original_table_retains_headers_and_text(tmp_path):
    table = read_original_table(write_file(tmp_path, "Name ,Zip\n A ,00501\nNA,\n"), expected_columns=COLUMNS)
    assert table.rows.to_dict(as_series=False) == {"Name ": [" A ", "NA"], "Zip": ["00501", None]}


def test_read_original_table_retains_types(tmp_path):
    TYPED_FRAME.write_parquet(tmp_path / "a.parquet")
    assert read_original_table(tmp_path / "a.parquet", expected_columns=COLUMNS).rows.equals(TYPED_FRAME)


def test_read_selected_columns_omits_unnamed_and_reserved_columns(tmp_path):
    selection = read_selected_columns(write_file(tmp_path, CSV_WITH_OTHER_COLUMNS), expected_columns=COLUMNS)
    assert selection.rows.columns == ["name", "line"]


def test_read_selected_columns_lists_unread_columns(selection):
    assert selection.rows.columns == ["name", "line"]
    assert selection.unread_columns == ("County", "Wave")


def test_read_selected_columns_numbers_duplicate_names(multi_block_selection):
    assert multi_block_selection.unread_columns == ("x (column 2)", "x (column 3)")


def test_read_other_columns_returns_lines_in_requested_order(selection):
    lines = selection.rows.filter(name="A")["line"].reverse()
    other_columns = selection.read_other_columns(lines)
    assert other_columns.to_dict(as_series=False) == {"County": ["Z", "X"], "Wave": ["1", "1"]}


def test_read_other_columns_finds_lines_across_blocks(multi_block_selection):
    lines = multi_block_selection.rows["line"].gather([29, 3, 3])
    other_columns = multi_block_selection.read_other_columns(lines)
    assert other_columns.rows() == [("29", "a\nb"), ("3", "a\nb"), ("3", "a\nb")]


def test_read_other_columns_returns_empty_frame_for_no_lines(multi_block_selection):
    assert multi_block_selection.read_other_columns(pl.Series(dtype=pl.Int64)).shape == (0, 2)


def test_unnamed_column_is_readable_but_not_listed(tmp_path):
    selection = read_selected_columns(write_file(tmp_path, "name,\nA,LV\nA,RV\n"), expected_columns=COLUMNS)
    assert selection.unread_columns == ()
    assert selection.read_other_columns(selection.rows["line"])["(column 2)"].to_list() == ["LV", "RV"]
