from datetime import date
from functools import partial

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse.errors import InputError, RowError
from pollhouse.files.values import ColumnParser, cast_to_text


def make_parser(*values, **other_columns):
    """Return a parser whose column `x` has `values` as text, starting on line 2."""
    frame = pl.DataFrame({"x": values, **other_columns}).cast(pl.String)
    return ColumnParser(frame.with_columns(line=pl.int_range(pl.len()) + 2), "a.csv")


@pytest.mark.parametrize("marker", ["-", "--", " \u2013", "\u2014", "\u2212", "n.a."])
def test_cast_to_text_converts_missing_marker_to_null(marker):
    assert cast_to_text(pl.Series([marker, "-6"])).to_list() == [None, "-6"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["112,030,874", "159738337", None], [112030874, 159738337, None]),
        (["45.91%", "7 %", "2703.0", ".5", "1e3"], [45.91, 7, 2703, 0.5, 1000]),
        (["45,9", "1.234,5", "12"], [45.9, 1234.5, 12]),
        (["0,734", "1,183"], [0.734, 1.183]),
        (["1 234", "\u22122"], [1234, -2]),
        (["1,234"], [1234]),
        (["1.234"], [1.234]),
    ],
)
def test_parse_number_accepts_formatted_numbers(values, expected):
    assert make_parser(*values).parse_number("x").to_list() == expected


def test_parse_integer_infers_decimal_comma_from_other_columns():
    assert make_parser("1.200", "800", pct=["45,5", "44"]).parse_integer("x").to_list() == [1200, 800]


def test_parse_number_prefers_decimal_point_when_other_columns_conflict():
    assert make_parser("1,200", ids=["12,34"], pct=["45.5"]).parse_number("x").to_list() == [1200]


def test_parse_number_returns_nulls_for_missing_column():
    assert make_parser("a").parse_number("missing").to_list() == [None]


@pytest.mark.parametrize("text", ["inf", "about 5", "1,2,3", "#DIV/0!", "1e999", "4,5"])
def test_parse_number_reports_line_of_invalid_value(text):
    with pytest.raises(InputError, match=f"a.csv, line 4: x is '{text}'"):
        make_parser("1.5", "2.5", text).parse_number("x")


@pytest.mark.parametrize("text", ["1.5", "1.000", "-1"], ids=["fractional", "ambiguous", "below minimum"])
def test_parse_integer_rejects_invalid_value(text):
    with pytest.raises(InputError, match="line 2"):
        make_parser(text).parse_integer("x", minimum=0)


@pytest.mark.parametrize(
    "text",
    [
        "2024-11-23",
        "2024/11/23",
        "20241123",
        "45619",
        "2024-11-23T10:00:00Z",
        "11/23/24",
        "11/23/2024 9:05",
        "23.11.2024",
        "23/11/24",
        "Nov 23, 2024",
        "Saturday, November 23rd 2024",
        "23 Nov 2024",
        "23-Nov-24",
        "23NOV2024",
        "Nov. 23, 2024",
    ],
)
def test_parse_date_accepts_each_format(text):
    assert make_parser(text, None).parse_date("x").to_list() == [date(2024, 11, 23), None]


@given(st.dates(date(1969, 1, 1), date(2068, 1, 1)), st.sampled_from(["%m/%d/%y", "%Y-%m-%d", "%d %B %Y"]))
def test_parse_date_round_trips_strftime(value, date_format):
    assert make_parser(value.strftime(date_format)).parse_date("x", month_first=True)[0] == value


def test_parse_date_rejects_ambiguous_order():
    with pytest.raises(InputError, match="'3/4/24'; expected YYYY-MM-DD"):
        make_parser("3/4/24").parse_date("x")


def test_parse_date_resolves_ambiguous_order_with_month_first():
    assert make_parser("3/4/24").parse_date("x", month_first=True)[0] == date(2024, 3, 4)


def test_parse_date_infers_order_from_other_columns():
    assert make_parser("3/4/24", end=["3/14/24"]).parse_date("x")[0] == date(2024, 3, 4)


def test_parse_date_prefers_inferred_order_to_month_first():
    assert make_parser("3/4/24", end=["14/4/24"]).parse_date("x", month_first=True)[0] == date(2024, 4, 3)


def test_parse_date_prefers_declared_order_to_inferred_order():
    frame = pl.DataFrame({"x": ["3/4/24"], "other": ["3/14/24"]})
    assert ColumnParser(frame, "a.csv", "day_first").parse_date("x")[0] == date(2024, 4, 3)


def test_parse_date_takes_century_of_two_digit_year_from_reference_years():
    parser = make_parser("11/3/36", "11/7/28", "1936-11-03")
    dates = parser.parse_date("x", month_first=True, reference_years=pl.Series([1936, 2028, 2036]))
    assert dates.dt.year().to_list() == [1936, 2028, 1936]


@pytest.mark.parametrize("column", ["x", "missing"])
def test_parse_date_returns_nulls_for_blank_or_missing_column(column):
    assert make_parser(None, None, other=["a", "b"]).parse_date(column).to_list() == [None, None]


@pytest.mark.parametrize(
    "text",
    [
        "13/10/24",
        "2/30/24",
        "32/10/24",
        "2024-13-01",
        "11/3/202",
        "Nov 2024",
        "2024",
        "11/3",
        "110324",
        "soon",
        "Oct 14-18, 2026",
        "14-18 Oct 2026",
        "Oct 14-18",
        "10/14-18",
        "10/14/26 - 10/18/26",
    ],
)
def test_parse_date_reports_line_of_invalid_value(text):
    with pytest.raises(InputError, match=f"line 4: x is '{text}'"):
        make_parser("10/13/24", "10/14/24", text).parse_date("x")


def test_parse_boolean_accepts_words_and_numbers():
    values = make_parser("False", "TRUE", "1.0", "no").parse_boolean("x")
    assert values.to_list() == [False, True, True, False]


def test_parse_category_ignores_case_and_punctuation():
    assert make_parser("U.S. Senate").parse_category("x", {"us senate": "senate"})[0] == "senate"


def test_parse_category_error_lists_allowed_values():
    with pytest.raises(InputError, match="x is 'c'; expected one of a, b"):
        make_parser("A", "c").parse_category("x", ["a", "b"])


def test_parse_category_error_lists_other_invalid_values():
    expected = r"line 3: x is 'c' \(4 rows in all\); expected one of a. Also wrong: 'd', 'e'\.$"
    with pytest.raises(InputError, match=expected):
        make_parser("a", "c", "d", "a", "e", "d").parse_category("x", ["a"])


def test_parse_category_error_truncates_long_list():
    with pytest.raises(InputError, match=r"'19', '20', and more\.$"):
        make_parser(*range(1000)).parse_category("x", ["a"])


def test_require_columns_names_missing_column():
    with pytest.raises(InputError, match="has no column y"):
        make_parser("a").require_columns("x", "y")


@pytest.mark.parametrize(
    "parse_column",
    [
        ColumnParser.parse_number,
        ColumnParser.parse_boolean,
        ColumnParser.parse_date,
        partial(ColumnParser.parse_labels, values_by_label={"a": "A"}, expected="a letter"),
    ],
)
def test_row_error_has_all_invalid_lines_and_a_reason_without_values(parse_column):
    invalid_values = [f"wrong {index}" for index in range(50)]
    with pytest.raises(RowError) as exception_info:
        parse_column(make_parser(None, *invalid_values), "x")
    assert exception_info.value.lines == list(range(3, 53))
    assert "wrong" not in exception_info.value.reason
