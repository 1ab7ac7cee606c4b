"""The Data chapter: freshness, failed and skipped sources, rejected rows, and credits."""

from pollhouse.report import formatting as fmt
from pollhouse.report.rows import Row, filter_rows, sum_column
from pollhouse.report.section import Chapter, EmptyState, Finding, NumberColumn, Section

_NO_SOURCES = EmptyState("No source has been loaded.")
_MAX_DESCRIBED_FAILURES = 3
_MAX_DESCRIBED_SKIP_COSTS = 2

# The value that meta.sources.licence stores for a source without a licence.
_UNKNOWN_LICENCE = "not stated"

# Values of meta.sources.kind, by what the source provides.
_POLL_KINDS = ("polls", "raw_polls", "huffpost", "bon_polls", "shirani_mehr")
_RESULT_KINDS = ("results", "civicapi", "fte_results", "mit_results", "typed_results", "bon_votes")
_RESPONDENT_KINDS = ("ces", "respondents")
_CONTENT_LABELS_BY_KIND = {
    **dict.fromkeys(_POLL_KINDS, "polls"),
    **dict.fromkeys(_RESULT_KINDS, "results"),
    **dict.fromkeys(_RESPONDENT_KINDS, "survey respondents"),
    "corrections": "corrections to results",
    "electors": "electoral votes",
    "pollster_ratings": "published pollster ratings",
    "race_calendar": "election dates",
    "schedule": "election dates",
    "state_features": "facts about states",
    "turnout": "turnout figures",
}


def _describe_freshness(rows: list[Row]) -> Finding:
    polls = "There is no poll"
    if poll_dates := [row["newest_poll"] for row in rows if row["newest_poll"]]:
        polls = f"The newest poll is of {fmt.format_date(max(poll_dates))}"
    results = "there is no result"
    if result_dates := [row["newest_result"] for row in rows if row["newest_result"]]:
        results = f"the newest result is of {fmt.format_date(max(result_dates))}"
    surveys = "No survey has validated turnout."
    if survey_cycle := rows[0]["newest_survey"]:
        surveys = f"The newest survey with validated turnout is of {survey_cycle}."
    return [f"{polls}, and {results}.", _describe_awaited_results(rows), surveys]


def _describe_awaited_results(offices: list[Row]) -> str:
    race_counts = [
        fmt.format_count(row["awaited"], f"{fmt.format_office(row['office'])} race")
        for row in offices
        if row["awaited"]
    ]
    if not race_counts:
        return "No result is awaited."
    return f"Results are awaited for {fmt.join_phrases(race_counts)}."


FRESHNESS = Section(
    id="freshness",
    title="How fresh it is",
    query_file="freshness.sql",
    describe_view=_describe_freshness,
    note="A poll is dated by its last field day, or else its middle one, and a result by its election "
    "day. A result is awaited for a statewide or polled race whose election day has passed.",
    empty_state=EmptyState("No race is on record."),
    columns={
        "office": "Office",
        "newest_poll": "Newest poll",
        "newest_result": "Newest result",
        "awaited": NumberColumn("Results awaited"),
        "provisional": NumberColumn("Provisional results"),
    },
)


def _describe_sources(rows: list[Row]) -> Finding:
    failed_rows = filter_rows(rows, status="failed")
    skipped_rows = filter_rows(rows, status="skipped")
    valid_count = len(rows) - len(failed_rows) - len(skipped_rows)
    finding = [
        f"The last refresh found {valid_count} of {fmt.format_count(len(rows), 'source')} in good order; "
        f"{len(failed_rows) or 'none'} failed and it skipped {len(skipped_rows) or 'none'}."
    ]
    for row in failed_rows[:_MAX_DESCRIBED_FAILURES]:
        finding.append(f"{row['source']} failed. {row['cost']}")
    if skipped_rows:
        distinct_costs = list(dict.fromkeys(row["cost"] for row in skipped_rows))
        finding.append(f"Among the costs of skipping: {' '.join(distinct_costs[:_MAX_DESCRIBED_SKIP_COSTS])}")
    checks = fmt.format_count(sum_column(rows, "checks"), "check")
    finding.append(f"Of {checks} on their rows, {sum_column(rows, 'failed_checks') or 'none'} failed.")
    return finding


def _describe_cost(source: Row) -> str | None:
    """Describe what the report lacks because `source` failed or was skipped. Return None otherwise."""
    if source["status"] not in ("failed", "skipped"):
        return None
    kind = source["kind"]
    cycle = source["cycle"]
    content = _CONTENT_LABELS_BY_KIND.get(kind, "rows")
    if source["row_count"] and source["last_good"]:
        last_good_date = fmt.format_date(source["last_good"])
        return f"Its {content} are retained as of {last_good_date}, and any later ones are missing."
    if kind in _RESPONDENT_KINDS and source["has_respondents"]:
        return f"The respondents of {cycle} come from another source, which may have fewer questions."
    if kind in _RESPONDENT_KINDS and cycle:
        return f"No likely-voter method is tested on {cycle}."
    if kind in _RESULT_KINDS and source["has_awaited_races"]:
        return f"Results of {cycle} are still awaited, and polls cannot be scored without them."
    return f"Its {content} are missing, unless another source has them."


SOURCES = Section(
    id="sources",
    title="What is missing",
    query_file="sources.sql",
    describe_view=_describe_sources,
    note="A source that fails or is skipped keeps its last good rows, if it has any. A file that fails a "
    "check is not loaded. Dates are in UTC. The notes of added and failed sources can name private "
    "locations, so only pollhouse status shows them.",
    empty_state=_NO_SOURCES,
    columns={
        "source": "Source",
        "status": "Status",
        "cost": "What that costs",
        "note": "Note",
        "failures": "Failed checks",
        "last_good": "Last found good",
    },
    extend_row=lambda row: row | {"cost": _describe_cost(row)},
)


def _describe_rejected_rows(rows: list[Row]) -> Finding:
    most_common = rows[0]
    rejected_rows = fmt.format_count(most_common["all_rows"], "row")
    return [
        f"The warehouse rejected {rejected_rows} of its sources, each with a reason.",
        f"The commonest, with {most_common['row_count']:,}, is “{most_common['reason']}”.",
    ]


REJECTED_ROWS = Section(
    id="set_aside",
    title="Rejected rows",
    query_file="rejected_rows.sql",
    describe_view=_describe_rejected_rows,
    note="The commonest reasons, up to 50. Every row is in meta.rejected_rows, with its source and line.",
    empty_state=EmptyState("No row was rejected."),
    columns={"reason": "Reason", "row_count": NumberColumn("Rows"), "sources": NumberColumn("Sources")},
)


def _describe_credits(rows: list[Row]) -> Finding:
    terms = "under the terms below"
    if unlicensed_rows := filter_rows(rows, licence=_UNKNOWN_LICENCE):
        terms = f"{len(unlicensed_rows)} of them with no stated licence"
    return [f"This report rests on {fmt.format_count(len(rows), 'source')}, {terms}."]


CREDITS = Section(
    id="credits",
    title="Credits and licences",
    query_file="credits.sql",
    describe_view=_describe_credits,
    note="The data stay under their publishers' terms. Credit them when you reuse a figure.",
    empty_state=_NO_SOURCES,
    columns={"source": "Source", "publisher": "Publisher", "licence": "Licence", "citation": "Citation"},
)

CHAPTER = Chapter(
    id="data",
    title="Data",
    introduction="Every figure above can be traced to a file, and every row that was left out has a reason.",
    sections=[FRESHNESS, SOURCES, REJECTED_ROWS, CREDITS],
)
