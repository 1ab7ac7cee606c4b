"""The section in the page header, which summarizes the latest election."""

from pollhouse.report import formatting as fmt
from pollhouse.report.rows import Row, average_column, filter_rows, sum_column
from pollhouse.report.section import EmptyState, Finding, NumberColumn, Section, SignedColumn

_CONTROL_PHRASES = {"president": "winning the presidency", "senate": "controlling the Senate"}


def _describe_latest_election(rows: list[Row]) -> Finding:
    """Describe the newest election whose polls can be scored, and any later one that has only polls."""
    scored_rows = [row for row in rows if row["races"]]
    newest_cycle = rows[-1]["cycle"]
    newest_rows = filter_rows(rows, cycle=newest_cycle)
    if not scored_rows:
        return [_describe_unscored_election(newest_rows)]

    scored_cycle = scored_rows[0]["cycle"]
    awaited_count = sum_column(filter_rows(rows, cycle=scored_cycle), "awaited")
    finding = [_describe_mean_error(scored_rows, awaited_count), _describe_accuracy(scored_rows)]
    if newest_cycle != scored_cycle:
        finding.append(_describe_unscored_election(newest_rows))
    return finding


def _describe_mean_error(offices: list[Row], awaited_count: float) -> str:
    error = fmt.format_poll_error(average_column(offices, "mean_error", weight="races"))
    races = fmt.format_count(sum_column(offices, "races"), "statewide race")
    text = f"In {offices[0]['cycle']}, the last three weeks' polls were {error} on average, over {races}."
    if awaited_count:
        text += f" That leaves out {fmt.format_count(awaited_count, 'statewide race')} with no result yet."
    return text


def _describe_accuracy(offices: list[Row]) -> str:
    sentences = []
    if len(offices) > 1:
        sentences.append(f"They were {fmt.join_phrases(map(_describe_office_error, offices))}.")
    absolute_error = fmt.format_points(average_column(offices, "mean_miss", weight="races"))
    if all(row["earlier_miss"] is not None for row in offices):
        earlier_error = average_column(offices, "earlier_miss", weight="races")
        absolute_error += f", against {fmt.format_number(earlier_error)} in earlier elections"
    sentences.append(f"Whichever way it fell, the average miss was {absolute_error}.")
    correct_count = sum_column(offices, "leader_won")
    race_count = sum_column(offices, "races")
    sentences.append(f"The polls' leader came first in {correct_count:,.0f} of the {race_count:,.0f}.")
    return " ".join(sentences)


def _describe_office_error(row: Row) -> str:
    races = fmt.format_count(row["races"], f"{fmt.format_office(row['office'])} race")
    return f"{fmt.format_poll_error(row['mean_error'])} in {races}"


def _describe_unscored_election(offices: list[Row]) -> str:
    if awaited_count := sum_column(offices, "awaited"):
        awaited_results = fmt.format_count(awaited_count, "statewide result")
        status = f"has been held, but cannot be scored yet, as it lacks {awaited_results}"
    elif sum_column(offices, "decided"):
        status = "has results, but none for a race with a late poll"
    else:
        status = "is still to come"
    polls = fmt.format_count(sum_column(offices, "polls"), "statewide poll")
    newest_poll_date = max(row["newest_poll"] for row in offices if row["newest_poll"])
    sentences = [
        f"The {offices[0]['cycle']} election {status}.",
        f"It has {polls}, the newest of {fmt.format_date(newest_poll_date)}.",
    ]
    forecasts = [
        f"of {_CONTROL_PHRASES[row['office']]} at {fmt.format_probability(row['p_dem_control'])}"
        for row in offices
        if row["p_dem_control"] is not None
    ]
    if forecasts:
        sentences.append(f"On those, the forecast puts the Democrats' chance {fmt.join_phrases(forecasts)}.")
    if any(row["missing_inputs"] for row in offices):
        sentences.append("Some of its inputs are missing, and the Forecast chapter lists them.")
    return " ".join(sentences)


LATEST_ELECTION = Section(
    id="latest_election",
    title="The latest election",
    query_file="latest_election.sql",
    describe_view=_describe_latest_election,
    note="",
    empty_state=EmptyState("No statewide race has been polled."),
    columns={
        "cycle": "Election",
        "office": "Office",
        "polls": NumberColumn("Polls"),
        "newest_poll": "Newest poll",
        "awaited": NumberColumn("Results awaited"),
        "races": NumberColumn("Races scored"),
        "mean_error": SignedColumn("Mean error, points"),
        "mean_miss": NumberColumn("Mean miss, points", 1),
        "earlier_miss": NumberColumn("In earlier elections", 1),
        "leader_won": NumberColumn("Leader came first"),
    },
)
