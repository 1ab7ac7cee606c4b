import gzip
import struct
import zipfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from polars_readstat import write_readstat
from pyarrow import parquet

from pollhouse.errors import InputError
from pollhouse.files import binary_formats, delimited, formats, workbook_xml, workbooks
from pollhouse.files.tabular import read_selected_columns, read_table
from tests.files.samples import BINARY_WRITERS, COLUMNS, read_content, write_file

ALL_WRITERS = {"csv": pl.DataFrame.write_csv, **BINARY_WRITERS}
NON_WORKBOOK_SUFFIXES = ["csv", "parquet", "feather", "dta", "sav"]
SHEET = "xl/worksheets/sheet1.xml"
LONG_TEXT = "x" * 1000


def read_file(path):
    return read_table(path, expected_columns=COLUMNS)


def write_table(directory, suffix, row_count=4):
    path = directory / f"a.{suffix}"
    ALL_WRITERS[suffix](pl.DataFrame({name: [1.0] * row_count for name in ("name", "x", "y")}), path)
    return path


def write_edited_workbook(directory, old_xml, new_xml, member=SHEET):
    """Write the cells `name` and LONG_TEXT, which is shared string 1, and replace `old_xml` in `member`."""
    path = directory / "a.xlsx"
    with xlsxwriter.Workbook(path) as workbook:
        workbook.add_worksheet().write_column(0, 0, ["name", LONG_TEXT])
    with zipfile.ZipFile(path) as archive:
        xml_by_member = {name: archive.read(name).decode() for name in archive.namelist()}
    xml_by_member[member] = xml_by_member[member].replace(old_xml, new_xml)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in xml_by_member.items():
            archive.writestr(name, xml)
    return path


def write_workbook_with_rows(directory, rows_xml, trailing_xml=""):
    return write_edited_workbook(directory, "</sheetData>", f"{rows_xml}</sheetData>{trailing_xml}")


@pytest.mark.parametrize("suffix", NON_WORKBOOK_SUFFIXES)
@pytest.mark.parametrize(
    ("limit_name", "limit", "value"),
    [("MAX_ROWS", 3, "[45]"), ("MAX_COLUMNS", 2, "3"), ("MAX_CELLS", 11, r"\d\d")],
)
def test_table_over_limit_is_rejected_with_file_value_and_limit(
    tmp_path, monkeypatch, suffix, limit_name, limit, value
):
    monkeypatch.setattr(formats, limit_name, limit)
    with pytest.raises(InputError, match=f"a.{suffix}: .* reaches {value}, over the limit of {limit}"):
        read_file(write_table(tmp_path, suffix))


@pytest.mark.parametrize("suffix", NON_WORKBOOK_SUFFIXES)
def test_cell_limit_ignores_unread_columns(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(formats, "MAX_CELLS", 11)
    assert read_selected_columns(write_table(tmp_path, suffix), expected_columns=COLUMNS).rows.height == 4


def test_cell_limit_ignores_line_breaks_in_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_CELLS", 10)
    assert read_content(tmp_path, 'name,n\n"' + "a\n" * 20 + '",1\n').height == 1


def test_gzip_over_compression_ratio_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES_AT_ANY_RATIO", 1000)
    with pytest.raises(InputError, match="uncompressed size in bytes reaches 1,000,000, over"):
        read_content(tmp_path, gzip.compress(b"\n" * 10**6))


def test_text_that_grows_over_limit_as_utf8_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_UNCOMPRESSED_BYTES", 150)
    with pytest.raises(InputError, match="as UTF-8 reaches 205"):
        read_content(
            tmp_path, ("name\n" + "é" * 100).encode("cp1252"), dialect=formats.Dialect(",", "cp1252")
        )


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
def test_empty_lines_under_wide_header_are_rejected(tmp_path, monkeypatch, line_ending):
    monkeypatch.setattr(formats, "MAX_CELLS", 1000)
    path = write_file(tmp_path, "name" + ",x" * 99 + line_ending * 100)
    with pytest.raises(InputError, match="cell count in empty lines"):
        read_selected_columns(path, expected_columns=COLUMNS)


@pytest.mark.parametrize(
    ("line", "cause"),
    [(" \n", "only spaces reaches 11, over the limit of 10"), ("x\n", "line 2 should have")],
)
def test_parsing_stops_after_too_many_rows_of_wrong_width(tmp_path, monkeypatch, line, cause):
    monkeypatch.setattr(delimited, "_MAX_INVALID_ROWS", 10)
    with pytest.raises(InputError, match=cause):
        read_content(tmp_path, "name,n\n" + line * 100)


@pytest.mark.parametrize("prefix", ["", "name,n\n"])
def test_long_line_is_rejected_with_its_length(tmp_path, monkeypatch, prefix):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 64)
    monkeypatch.setattr(delimited, "_MAX_HEADER_SEARCH_BYTES", 64)
    with pytest.raises(InputError, match="line length in bytes reaches 500, over the limit of 64"):
        read_content(tmp_path, prefix + "x" * 500)


def test_header_longer_than_initial_prefix_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_MIN_HEADER_SEARCH_BYTES", 100)
    assert read_content(tmp_path, f"{LONG_TEXT},name\n1,A\n")["name"].to_list() == ["A"]


@pytest.mark.parametrize(
    "rows_xml",
    [
        '<row r="3"><c r="Z100"><v>1</v></c><c r="A3"><v>1</v></c></row>',
        '<row r="100"><c r="z100"><v>1</v></c></row>',
        '<row r="99"/><row>' + "<c><v>1</v></c>" * 26 + "</row>",
    ],
    ids=["unordered", "lowercase", "no addresses"],
)
def test_distant_cell_is_rejected_with_any_addressing(tmp_path, monkeypatch, rows_xml):
    monkeypatch.setattr(workbook_xml, "MAX_WORKBOOK_CELLS", 1000)
    with pytest.raises(InputError, match=r"reaches 2,600, over the limit of 1,000; .* A1:Z100"):
        read_file(write_workbook_with_rows(tmp_path, rows_xml))


def test_workbook_cell_limit_covers_all_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_xml, "MAX_WORKBOOK_CELLS", 150)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet().write("J10", 1)
        workbook.add_worksheet().write("J10", 1)
    with pytest.raises(InputError, match="cell count reaches 200"):
        read_file(tmp_path / "a.xlsx")


def test_shared_string_counts_at_each_use(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_xml, "MAX_WORKBOOK_TEXT_BYTES", 5000)
    with pytest.raises(InputError, match="text size in bytes reaches 10,004"):
        read_file(write_workbook_with_rows(tmp_path, '<row><c t="s"><v>1</v></c></row>' * 9))


def test_merged_string_counts_in_each_row(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_TEXT_BYTES", 5000)
    merged_xml = '<mergeCells><mergeCell ref="A2:A1048576"/></mergeCells>'
    with pytest.raises(InputError, match="text size in bytes reaches 10,004"):
        read_file(write_workbook_with_rows(tmp_path, '<row r="11"><c><v>1</v></c></row>', merged_xml))


def test_overlapping_merged_ranges_are_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_CELLS", 10)
    merged_xml = "<mergeCells>" + '<mergeCell ref="A1:A1048576"/>' * 6 + "</mergeCells>"
    with pytest.raises(InputError, match="merged cell count reaches 12,"):
        read_file(write_workbook_with_rows(tmp_path, "", merged_xml))


def test_large_xml_element_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_xml, "_MAX_TREE_BYTES", 20_000)
    with pytest.raises(InputError, match=f"one element of {SHEET}"):
        read_file(write_workbook_with_rows(tmp_path, "<row>" + "<c/>" * 10_000 + "</row>"))


def test_xml_entities_are_rejected(tmp_path):
    with pytest.raises(InputError, match="DOCTYPE"):
        read_file(write_edited_workbook(tmp_path, "<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet'))


@pytest.mark.parametrize("suffix", ["parquet", "feather"])
@pytest.mark.parametrize(
    "column",
    [pl.col("name"), pl.col("name").cast(pl.Categorical), pl.struct("name"), pl.concat_list("name")],
    ids=["string", "categorical", "struct", "list"],
)
def test_repeated_string_counts_at_each_use(tmp_path, monkeypatch, suffix, column):
    monkeypatch.setattr(formats, "MAX_UNCOMPRESSED_BYTES", 5000)
    path = tmp_path / f"a.{suffix}"
    BINARY_WRITERS[suffix](pl.DataFrame({"name": [LONG_TEXT] * 10}).select(column), path)
    with pytest.raises(InputError, match="text size in bytes reaches 10,000"):
        read_file(path)


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY"])
def test_parquet_uncompressed_size_is_limited(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 50_000)
    table = pa.table({"name": [LONG_TEXT] * 100})
    parquet.write_table(table, tmp_path / "a.parquet", use_dictionary=False, column_encoding=encoding)
    with pytest.raises(InputError, match="uncompressed size in bytes"):
        read_file(tmp_path / "a.parquet")


def test_parquet_list_items_count_as_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_CELLS", 10)
    pl.DataFrame({"name": [[1] * 20]}).write_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="list items, reaches 20"):
        read_file(tmp_path / "a.parquet")


@pytest.mark.parametrize("dtype", [pa.string(), pa.dictionary(pa.int32(), pa.string())], ids=str)
def test_feather_uncompressed_size_is_limited(tmp_path, monkeypatch, dtype):
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 50_000)
    table = pa.table({"name": pa.array([LONG_TEXT * 100], dtype)})
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_file(tmp_path / "a.feather", table.schema, options=options) as file:
        file.write(table)
    with pytest.raises(InputError, match="uncompressed size in bytes reaches 100,0"):
        read_file(tmp_path / "a.feather")


@pytest.mark.parametrize("compression", ["lz4", "zstd"])
def test_compressed_feather_file_is_read(tmp_path, compression):
    frame = pl.DataFrame({"name": pl.Series(["A", None], dtype=pl.Categorical), "n": [1, 2]})
    frame.write_ipc(tmp_path / "a.feather", compression=compression)
    assert read_file(tmp_path / "a.feather").rows() == [("A", "1", 1), (None, "2", 2)]


@pytest.mark.parametrize(
    "options", [{"convert_strl": ["name"]}, {"value_labels": {"n": {1: LONG_TEXT}}}], ids=["strL", "label"]
)
@pytest.mark.parametrize("version", [117, 118])
def test_stata_reading_stops_at_first_batch_over_text_limit(tmp_path, monkeypatch, options, version):
    monkeypatch.setattr(formats, "MAX_UNCOMPRESSED_BYTES", 5000)
    monkeypatch.setattr(binary_formats, "_TEXT_BYTES_PER_BATCH", 1)
    frame = pd.DataFrame({"name": LONG_TEXT if "convert_strl" in options else "", "n": [1] * 50})
    frame.to_stata(tmp_path / "a.dta", version=version, write_index=False, **options)
    with pytest.raises(InputError, match="text size in bytes reaches 6,000"):
        read_file(tmp_path / "a.dta")


@pytest.mark.parametrize(
    "preceding_bytes",
    [b" " + struct.pack("<i", 2), b"N       " + struct.pack("<i", 3), struct.pack("<3i", 7, 3, 4)],
    ids=["variable count", "label count", "extension length"],
)
def test_spss_header_length_beyond_file_size_is_rejected(tmp_path, preceding_bytes):
    write_readstat(pl.DataFrame({"n": [1.0]}), tmp_path / "a.sav", value_labels={"n": {1: "Yes"}})
    content = bytearray((tmp_path / "a.sav").read_bytes())
    struct.pack_into("<i", content, content.index(preceding_bytes) + len(preceding_bytes), 100_000)
    with pytest.raises(InputError, match="declared header size"):
        read_content(tmp_path, bytes(content), "a.sav")
