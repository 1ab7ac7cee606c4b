"""Rejection of a pasted table's rows that are not data: averages, totals, notes and repeated headers."""

import polars as pl

from pollhouse.sources.source_file import SourceFile

TOTAL_REASON = "a total, not a candidate"

_SUMMARY_WORDS = (
    r"averages?|avg|mean|median|aggregates?|composite|poll of polls|(sub)?totals?|sum|overall"
    r"|results?|outcome|actual|forecast|projection|nowcast"
)
# Some of these also conduct polls of their own.
_AGGREGATOR_NAMES = (
    r"rcp|real ?clear ?(politics|polling)|538|five ?thirty ?eight|270 ?to ?win|silver bulletin"
    r"|race to the (wh|white house)|decision desk( hq)?|ddhq|votehub|split ticket"
)
_SUMMARY_QUALIFIERS = (
    r"final|official|certified|grand|weighted|simple|all|the|of|poll(s|ing)?|elections?|votes?|\d+"
)
_ANSWER_TOTAL_PATTERN = r"^((grand |sub)?total|sum|margin|spread|lead|net|difference)\W*$"

_VOID_BALLOT_WORDS = r"void|(over|under)\W?votes?|spoil(ed|t)|blanks?|invalid|rejected|exhausted|inactive"
_TALLY_WORDS = (
    r"(sub)?totals?|sum|turnout|cast|counted|continuing|active|valid|registered|eligible|electorate|precincts?"
    r"|reporting|majority|plurality|margin|lead|swing|ballots?|votes?"
)
_TALLY_QUALIFIERS = r"grand|all|of|in|and|or|number|voters?|victory|write.?ins?|scattering|other|statewide"
_TALLY_LABEL_PATTERN = rf"(?i)^(\W*\b({_VOID_BALLOT_WORDS}|{_TALLY_WORDS}|{_TALLY_QUALIFIERS})\b)+\W*$"


def reject_non_poll_rows(file: SourceFile) -> None:
    """Reject the averages, totals, results, repeated headers and notes in a table of polls."""
    file.reject_rows(_is_poll_summary(file), "an average, a total or a result, not a poll")
    reject_repeated_headers(file)
    # A cell that spans a web page's table is pasted into one column, or into every column.
    values = pl.exclude("line")
    has_single_value = file.rows.select(pl.min_horizontal(values) == pl.max_horizontal(values)).to_series()
    file.reject_rows(has_single_value, "a note, not a poll")


def reject_repeated_headers(file: SourceFile) -> None:
    """Reject the header rows that result from concatenating several tables."""
    file.reject_rows(file.match_pattern("cycle", "^(cycle|year)$"), "repeated header row")


def reject_tally_rows(file: SourceFile, *label_columns: str) -> None:
    """Reject the rows that count ballots instead of a candidate's votes, by a label in `label_columns`."""
    for column in file.filter_existing_columns(label_columns):
        labels = file.parser.get_text(column).unique().drop_nulls()
        labels = labels.filter(labels.str.contains(_TALLY_LABEL_PATTERN))
        # `Write-in votes` and `Other votes` are valid votes.
        is_minor_vote = labels.str.contains(r"(?i)write|other|scatter")
        labels = labels.filter(~is_minor_vote | labels.str.contains(rf"(?i){_VOID_BALLOT_WORDS}"))
        for words, reason in ((_VOID_BALLOT_WORDS, "blank or void ballots"), (_TALLY_WORDS, TOTAL_REASON)):
            rejected_labels = labels.filter(labels.str.contains(rf"(?i)\b({words})\b"))
            file.reject_rows(file.parser.get_text(column).is_in(rejected_labels.implode()), reason)


def _is_poll_summary(file: SourceFile) -> pl.Series:
    summary_pattern = rf"\b({_SUMMARY_WORDS})\b"
    known_words = f"{_SUMMARY_WORDS}|{_AGGREGATOR_NAMES}|{_SUMMARY_QUALIFIERS}"
    has_summary_word = file.match_pattern("pollster", summary_pattern)
    has_only_known_words = file.match_pattern("pollster", rf"^(\W*\b({known_words})\b)+\W*([(\[].*)?$")
    is_aggregator = has_only_known_words & file.match_pattern("pollster", _AGGREGATOR_NAMES)
    # A pollster's name may contain a summary word, but then it has other words too, and a sample size.
    is_unrated = file.parser.get_text("pollster_rating_id").is_null()
    lacks_sample = is_unrated & ~file.match_pattern("sample_size", r"\d")
    lacks_pollster = file.parser.get_text("pollster").is_null()
    is_labelled_in_first_column = lacks_pollster & file.match_pattern(file.rows.columns[0], summary_pattern)
    return (
        (has_summary_word & (has_only_known_words | lacks_sample))
        | (is_aggregator & lacks_sample)
        | is_labelled_in_first_column
        | file.match_pattern("candidate", _ANSWER_TOTAL_PATTERN)
    )
