import re
import zipfile
from contextlib import contextmanager
from datetime import date, datetime, time

import pytest
import xlsxwriter

from pollhouse.errors import InputError
from pollhouse.files import workbook_xml
from pollhouse.files.tabular import read_original_table, read_table
from pollhouse.files.values import ColumnParser

COLUMNS = ("name", "dem", "rep")
# Each case is a value, its number format and the expected text.
FORMAT_CASES = [
    (0.46, "0.0%", "46%"),
    (0.07, 9, "7%"),
    (0.4567, 10, "45.67%"),
    (-0.02, "+0%;[Red]-0%", "-2%"),
    (1, "0%", "100%"),
    (46, '0"%"', "46"),
    (46, r"0\%", "46"),
    ("48%", "0%", "48%"),
    (10001, "General", "10001"),
    (4700123, "#,##0", "4700123"),
    (123456789012345, "0", "123456789012345"),
    (1234567890123456, "0", "1234567890123456"),
    (501, "00000", "00501"),
    (6, "00", "06"),
    (0.123456789012, "0.00", "0.123456789012"),
    (123456789.1, "General", "123456789.1"),
    (0.1 + 0.2, "General", "0.3"),
    (1e-12, "General", "1e-12"),
    (True, "General", "true"),
    (1.25, "[h]:mm", "30:00:00"),
    (date(2026, 10, 14), "d-mmm", "2026-10-14"),
    (datetime(2026, 10, 14, 10, 1, 2), "m/d/yy h:mm", "2026-10-14 10:01:02"),
    (time(9, 30), "h:mm", "09:30:00"),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"


@contextmanager
def write_workbook(path, *rows, **options):
    """Write `rows` to a sheet named Polls, and yield the workbook and the sheet before they are saved."""
    with xlsxwriter.Workbook(path, options) as workbook:
        sheet = workbook.add_worksheet("Polls")
        for row_index, row in enumerate(rows):
            sheet.write_row(row_index, 0, row)
        yield workbook, sheet


def write_two_tables(path, *, is_first_hidden):
    """Write two sheets with a table, one with the column names as a list, and one with only a header."""
    with write_workbook(path, COLUMNS, ("Old", 1, 2)) as (workbook, first_sheet):
        second_sheet = workbook.add_worksheet("More")
        second_sheet.write_row(0, 0, COLUMNS)
        second_sheet.write_row(1, 0, ("New", 3, 4))
        second_sheet.activate()
        workbook.add_worksheet("Notes").write_column(0, 0, COLUMNS)
        workbook.add_worksheet("Template").write_row(0, 0, COLUMNS)
        if is_first_hidden:
            first_sheet.hide()


def write_percent_cell(path):
    with write_workbook(path, ("dem",)) as (workbook, sheet):
        sheet.write("A2", 0.46, workbook.add_format({"num_format": "0%"}))


def rewrite_sheet_xml(path, transform):
    with zipfile.ZipFile(path) as archive:
        xml_by_member = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in xml_by_member.items():
            archive.writestr(name, transform(xml) if name.endswith("sheet1.xml") else xml)


def add_prefix_and_indentation(xml):
    prefixed_xml = re.sub(r"<(/?)(?=\w)", r"\n <\1x:", xml).replace("xmlns=", "xmlns:x=")
    return prefixed_xml.replace("\n </x:v>", "</x:v>")


def read_rows(path):
    return read_table(path, expected_columns=COLUMNS).drop("line").rows()


@pytest.mark.parametrize("options", [{}, {"date_1904": True}, {"constant_memory": True}], ids=str)
def test_workbook_cells_are_read_as_displayed(path, options, monkeypatch):
    monkeypatch.setattr(workbook_xml, "_BLOCK_BYTES", 100)
    # XlsxWriter cannot write a time without a date in the 1904 system.
    cases = FORMAT_CASES[:-1] if "date_1904" in options else FORMAT_CASES
    with write_workbook(path, **options) as (workbook, sheet):
        sheet.write("AB3", "dem")
        for row_index, (value, number_format, _) in enumerate(cases, start=3):
            sheet.write(row_index, 27, value, workbook.add_format({"num_format": number_format}))
    table = read_original_table(path, expected_columns=COLUMNS)
    assert table.rows["dem"].to_list() == [expected for _, _, expected in cases]


def test_workbook_line_numbers_count_leading_blank_rows(path):
    with write_workbook(path) as (_, sheet):
        sheet.write_column("AB3", ["dem", 1])
    assert read_original_table(path, expected_columns=COLUMNS).lines.to_list() == [4]


def test_percent_cells_parse_like_typed_percentages(path):
    with write_workbook(path, ("dem",), (46,), ("46%",)) as (workbook, sheet):
        percent_format = workbook.add_format({"num_format": "0.0%"})
        sheet.write("A4", 0.46, percent_format)
        sheet.write_formula("A5", "=A2/100", percent_format, 0.46)
    parser = ColumnParser(read_table(path, expected_columns=COLUMNS), path)
    assert parser.parse_number("dem").to_list() == [46] * 4


def test_formula_is_read_as_its_saved_value_or_else_its_text(path):
    with write_workbook(path, COLUMNS) as (_, sheet):
        for row_index, saved_value in enumerate((46, "text", "#DIV/0!", "#N/A", ""), start=1):
            sheet.write_row(row_index, 0, ("A", None, 1))
            sheet.write_formula(row_index, 1, "=B9+1", None, saved_value)
    table = read_table(path, expected_columns=COLUMNS)
    assert table["dem"].to_list() == ["46", "text", "#DIV/0!", None, "=B9+1"]


def test_formula_with_empty_string_value_is_null(path):
    with write_workbook(path, ("name", "dem"), ("A",)) as (_, sheet):
        sheet.write_formula("B2", '=""', None, "x")
    rewrite_sheet_xml(path, lambda xml: xml.replace("<v>x</v>", "<v></v>"))
    assert read_rows(path) == [("A", None)]


def test_merged_cell_fills_each_of_its_rows(path):
    rows = [(), (), (None, "dem", "rep"), (None, 1, 2), (None, 3, 4), (None, 5, 6)]
    with write_workbook(path, *rows) as (_, sheet):
        sheet.merge_range("A1:C1", "Title")
        sheet.merge_range("A2:A3", "name")
        sheet.merge_range("B2:C2", "Share")
        sheet.merge_range("A4:A5", "A")
    assert read_rows(path) == [("A", "1", "2"), ("A", "3", "4"), (None, "5", "6")]


def test_header_merged_over_two_rows_is_not_read_as_data(path):
    with write_workbook(path, (), (), ("A", 1, 2)) as (_, sheet):
        for column_index, name in enumerate(COLUMNS):
            sheet.merge_range(0, column_index, 1, column_index, name)
    assert read_table(path, expected_columns=COLUMNS).rows() == [("A", "1", "2", 3)]


def test_note_merged_beside_table_hides_no_rows(path):
    with write_workbook(path, ("name",), ("A",), ("B",), ("C",)) as (_, sheet):
        sheet.merge_range("B1:B3", "Note")
    assert read_table(path, expected_columns=COLUMNS)["name"].to_list() == ["A", "B", "C"]


def test_hidden_sheet_is_ignored(path):
    write_two_tables(path, is_first_hidden=True)
    assert read_rows(path) == [("New", "3", "4")]


def test_two_visible_tables_are_rejected(path):
    write_two_tables(path, is_first_hidden=False)
    with pytest.raises(InputError, match="sheets 'Polls' and 'More' both hold"):
        read_rows(path)


def test_number_format_is_read_from_prefixed_and_indented_xml(path):
    write_percent_cell(path)
    rewrite_sheet_xml(path, add_prefix_and_indentation)
    assert read_rows(path) == [("46%",)]


def test_formatted_cell_without_address_is_rejected(path):
    write_percent_cell(path)
    rewrite_sheet_xml(path, lambda xml: re.sub(r' r="A\d"', "", xml))
    with pytest.raises(InputError, match="formats are lost"):
        read_rows(path)


def test_sheet_with_distant_value_is_rejected(path, monkeypatch):
    monkeypatch.setattr(workbook_xml, "MAX_WORKBOOK_CELLS", 1000)
    with write_workbook(path, COLUMNS, ("A", 1, 2)) as (_, sheet):
        sheet.write("Z100", 1)
    with pytest.raises(InputError, match="over the limit of 1,000; sheet 'Polls' spans A1:Z100"):
        read_rows(path)


def test_sheet_with_distant_empty_formatted_cell_is_read(path, monkeypatch):
    monkeypatch.setattr(workbook_xml, "MAX_WORKBOOK_CELLS", 1000)
    with write_workbook(path, COLUMNS, ("A", 1, 2)) as (workbook, sheet):
        sheet.write_blank("Z100", None, workbook.add_format({"num_format": "0%"}))
    assert read_rows(path) == [("A", "1", "2")]
