"""The notice that a report holds data of the user's own, since people forward the file."""

from pollhouse.report import formatting as fmt
from pollhouse.report.section import read_query
from pollhouse.warehouse.published import Warehouse

# By column of added_rows.sql. The report embeds the first group's rows, and only aggregates of the second.
_EMBEDDED_NOUNS = {"polls": "poll", "results": "result", "nominee_lists": "nominee list"}
_AGGREGATED_NOUNS = {"turnout_figures": "turnout figure", "respondents": "survey respondent"}


def describe_added_rows(warehouse: Warehouse) -> str | None:
    """Return a sentence that counts the added rows in the report of `warehouse`, or None without any."""
    (row_counts,) = warehouse.fetch_records(read_query("added_rows.sql"))

    def format_counts(nouns: dict[str, str]) -> list[str]:
        return [fmt.format_count(row_counts[name], noun) for name, noun in nouns.items() if row_counts[name]]

    phrases = format_counts(_EMBEDDED_NOUNS)
    if aggregated_counts := format_counts(_AGGREGATED_NOUNS):
        phrases.append(f"statistics computed from {fmt.join_phrases(aggregated_counts)}")
    if not phrases:
        return None
    return f"The report embeds data that a user added, which may be private: {fmt.join_phrases(phrases)}."
