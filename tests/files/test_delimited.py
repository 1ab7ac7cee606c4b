import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse.errors import InputError
from pollhouse.files import delimited
from pollhouse.files.formats import Dialect
from pollhouse.files.tabular import read_selected_columns
from tests.files.samples import COLUMNS, EXPECTED_ROWS, read_content, write_file

PLAIN_CSV = 'name,end_date,n\n"Peña, A",2024-11-01,800\nB,,600\n'
CONTENT_BY_VARIANT = {
    "plain": PLAIN_CSV,
    "crlf": PLAIN_CSV.replace("\n", "\r\n"),
    "cr": PLAIN_CSV.replace("\n", "\r"),
    "no final newline": PLAIN_CSV.strip(),
    "utf-8 with bom": PLAIN_CSV.encode("utf-8-sig"),
    "utf-16": PLAIN_CSV.encode("utf-16"),
    "cp1252": PLAIN_CSV.encode("cp1252"),
    "gzip": gzip.compress(PLAIN_CSV.encode(), mtime=0),
    "semicolons": "sep=;\nname;end_date;n\nPeña, A;2024-11-01;800\nB;NA;600\n",
    "tabs": "name\tend_date\tn\nPeña, A\t2024-11-01\t800\nB\t\t600\n",
    "title rows": "Our poll, with name\n\nn,1400\n" + PLAIN_CSV,
    "blank rows": PLAIN_CSV.replace("B,", "\n,,\n  \nB,") + "\n\n",
    "commas in header": "name;end_date;n;Who, if, when, why, how\nPeña, A;2024-11-01;800;1,5\nB;;600;2,5\n",
    "line break in header": 'name|"End\nDate"|n\nPeña, A|2024-11-01|800\nB||600\n',
    "dash as null": PLAIN_CSV.replace("B,,", "B, \u2013 ,"),
    "aligned columns": 'n,   end_date,   name\n800, 2024-11-01,   "Peña, A"\n600, -,   B\n',
    "header case and spacing": PLAIN_CSV.replace("name,end_date,n", " NAME ,End Date,N"),
    "space after separator": 'n, end_date, name\n800, 2024-11-01, "Peña, A"\n600 , n/a, B\n',
}
CELL_TEXT = st.text('aé,;"\t\n ', max_size=6).map("x{}x".format)


def read_selected_content(directory, content):
    return read_selected_columns(write_file(directory, content), expected_columns=COLUMNS).rows


def make_csv_with_multiline_cell(line_ending):
    return line_ending.join(["Title", "name,notes,n", 'A,"one\ntwo\nthree",1', " ", "B,,2", ""])


@pytest.mark.parametrize("variant", CONTENT_BY_VARIANT)
def test_read_table_returns_same_rows_for_each_variant(tmp_path, variant):
    assert read_content(tmp_path, CONTENT_BY_VARIANT[variant]).select(COLUMNS).rows() == EXPECTED_ROWS


@given(rows=st.lists(st.tuples(CELL_TEXT, CELL_TEXT), min_size=1), separator=st.sampled_from(",;\t"))
def test_read_table_round_trips_csv_writer_output(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("name", "n"), *rows])
    assert read_content(tmp_path_factory.mktemp("table"), text.getvalue()).drop("line").rows() == rows


def test_read_table_does_not_split_single_column(tmp_path):
    assert read_content(tmp_path, "name\nA; B\nC|D\n")["name"].to_list() == ["A; B", "C|D"]


def test_read_table_uses_declared_dialect(tmp_path):
    table = read_content(tmp_path, "name:n\nŠ,a:1\n".encode("cp1250"), dialect=Dialect(":", "cp1250"))
    assert table.rows() == [("Š,a", "1", 2)]


def test_read_table_unescapes_quotes_in_dataverse_file(tmp_path):
    table = read_content(tmp_path, 'name\tn\n"said \\"no\\""\t1\n"5\\" tall"\t2\n"B"\t3\n', "export.tab")
    assert table["name"].to_list() == ['said "no"', '5" tall', "B"]


def test_read_table_unescapes_quotes_in_comma_separated_dataverse_file(tmp_path):
    table = read_content(tmp_path, 'name,n\n"A \\""B\\"", JR",1\n', "house.tab")
    assert table.rows() == [('A "B", JR', "1", 2)]


def test_read_table_detects_cp1252_from_one_late_character(tmp_path):
    content = "name,n\n" + "A,1\n" * 100_000 + "Peña,2\n"
    assert read_content(tmp_path, content.encode("cp1252"))["name"][-1] == "Peña"


@pytest.mark.parametrize("dialect", [Dialect(), Dialect(",", "utf-8")])
def test_read_table_replaces_invalid_byte(tmp_path, dialect):
    table = read_content(tmp_path, b"name,n\nA \x90B,1\nC,2\n", dialect=dialect)
    assert table.rows() == [("A \ufffdB", "1", 2), ("C", "2", 3)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_convert_to_utf8_preserves_characters_across_blocks(monkeypatch, encoding):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 16)
    for prefix_length in range(40):
        text = "a" * prefix_length + "é and \u2019"
        assert delimited.convert_to_utf8(bytearray(text.encode(encoding))).decode() == text


def test_line_numbers_count_titles_blank_rows_and_multiline_cells(tmp_path):
    table = read_content(tmp_path, 'Title\nname,n\n"two\nlines",1\n\n \nB,2\n')
    assert table["line"].to_list() == [3, 7]


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("read_rows", [read_content, read_selected_content])
def test_line_numbers_count_line_breaks_in_unexpected_columns(tmp_path, line_ending, read_rows):
    assert read_rows(tmp_path, make_csv_with_multiline_cell(line_ending))["line"].to_list() == [3, 7]


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("read_rows", [read_content, read_selected_content])
def test_ragged_row_error_counts_line_breaks_in_unexpected_columns(tmp_path, line_ending, read_rows):
    with pytest.raises(InputError, match="line 8 should have 3 cells"):
        read_rows(tmp_path, make_csv_with_multiline_cell(line_ending) + "C,3")


def test_line_numbers_count_unread_line_breaks_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 64)
    table = read_selected_content(tmp_path, "name,notes\n" + 'A,"one\ntwo"\n' * 50)
    assert table["line"].to_list() == list(range(2, 102, 2))


def test_line_numbers_are_correct_when_cr_file_has_as_many_line_feeds_as_rows(tmp_path):
    assert read_content(tmp_path, 'name\r"a\nb\nc\nd"\rB\r')["line"].to_list() == [2, 6]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("name,n\n", "no rows"),
        ("name,n\n,\n", "no rows"),
        ("\n<!DOCTYPE html>\n<p>name,n\n1,2", "web page"),
        (PLAIN_CSV[:-6], "line 3 should have 3 cells but has 1"),
        (PLAIN_CSV + "C,,1,2\n", "line 4 should have 3 cells but has 4"),
        ('name,n\nA,"1\nB,2\n', "quote on line 2 is never closed"),
        # The two stray quotes must not join the rows between them into one cell.
        ('name,n\n"A,1\nB,2\n"C,3\n', "quote on line 2"),
        ('"name,n\nA,1\n', "quote in or above the header"),
        ("name,n,N\nA,1,2\n", "2 columns are named 'n'"),
        (gzip.compress(PLAIN_CSV.encode(), mtime=0)[:-12], "truncated"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08", "not text"),
        (b"PK\x03\x04\x14\x00\x00\x00" + bytes(range(256)), "not text"),
        ("name\nJosé A\n".encode("cp1252") + "Peña\n".encode(), "line 3 is in UTF-8 but other lines are not"),
    ],
)
def test_read_table_rejects_invalid_text_with_file_name_and_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"file.csv: .*{cause}"):
        read_content(tmp_path, content)


def test_read_selected_columns_rejects_unclosed_quote_in_unread_column(tmp_path):
    with pytest.raises(InputError, match="never closed"):
        read_selected_content(tmp_path, 'name,note\nA,"1\nB,2\n')
