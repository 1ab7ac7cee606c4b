"""The text that summarizes a published warehouse."""

from pollhouse.pipeline.emptied_tables import describe_emptied_marts
from pollhouse.pipeline.results_template import update_result_templates
from pollhouse.warehouse.published import SYNTHETIC_NOTICE, Warehouse
from pollhouse.warehouse.workspace import Workspace

_CONTENT_COUNTS = """
    SELECT
        (SELECT count(*) FROM core.polls) AS polls,
        (SELECT count(DISTINCT race_id) FROM core.polls) AS races,
        (SELECT count(*) FROM core.respondents) AS respondents,
        (SELECT coalesce(sum(coalesce(row_count, 1)), 0) FROM meta.rejected_rows) AS rejected_rows,
        (SELECT count(absent_reason) FROM meta.fits) AS absent_fits
"""
# Each query, with the template for the line that each of its rows gives.
_SOURCE_LINES = (
    (
        """
        SELECT note, string_agg(source, ', ' ORDER BY source) AS names
        FROM meta.sources WHERE status = 'skipped' GROUP BY note ORDER BY note
        """,
        "Skipped ({note}): {names}.",
    ),
    (
        "FROM meta.sources WHERE status = 'kept' AND is_added ORDER BY source",
        "Retained {source}, although {note}. To drop it, use --remove.",
    ),
    ("FROM meta.sources WHERE status = 'loaded' AND note IS NOT NULL ORDER BY source", "{source}: {note}"),
    (
        """
        SELECT source, replaced_by, sum(coalesce(row_count, 1)) AS row_count FROM meta.rejected_rows
        WHERE replaced_by IS NOT NULL GROUP BY ALL ORDER BY ALL
        """,
        "{source}: {row_count:,} rows replaced by {replaced_by}.",
    ),
)


def summarize_run(warehouse: Warehouse, workspace: Workspace) -> str:
    """Return the summary of the run that built `warehouse`, and update the templates for awaited results."""
    # The report imports Polars, which `status` does not need.
    from pollhouse.report import describe_added_rows

    lines = [SYNTHETIC_NOTICE] if warehouse.is_synthetic else []
    lines.append(describe_contents(warehouse, workspace.warehouse_path.name))
    # A rollback can restore a format that has no report.
    added_rows_notice = None if warehouse.upgrade_advice else describe_added_rows(warehouse)
    if added_rows_notice:
        lines.append(added_rows_notice)
    lines += list_alerts(warehouse)
    lines += describe_emptied_marts(warehouse)
    for query, template in _SOURCE_LINES:
        lines += [template.format(**record) for record in warehouse.fetch_records(query)]
    lines += describe_unmatched_candidates(warehouse)
    lines += update_result_templates(warehouse, workspace)
    return "\n".join(lines)


def describe_contents(warehouse: Warehouse, file_name: str) -> str:
    """Return the counts of polls, races, respondents, rejected rows and fits without a result."""
    (counts,) = warehouse.fetch_records(_CONTENT_COUNTS)
    description = (
        f"{file_name} holds {counts['polls']:,} polls of {counts['races']:,} races and "
        f"{counts['respondents']:,} survey respondents. {counts['rejected_rows']:,} rows are rejected."
    )
    if counts["absent_fits"]:
        description += f" Fits without a result: {counts['absent_fits']} (see `pollhouse status`)."
    return description


def describe_unmatched_candidates(warehouse: Warehouse) -> list[str]:
    """Return a line for each race that loses polls because an added file spells a name differently."""
    query = "FROM core.unmatched_candidates WHERE involves_added_source ORDER BY ALL"
    return [
        f"{record['race_id']}: {record['polls']} polls in {record['poll_source']} are rejected, "
        f"as none names {record['candidate']} of {record['candidate_source']}. "
        f"They name {record['other_names'] or 'nobody else'}."
        for record in warehouse.fetch_records(query)
    ]


def list_alerts(warehouse: Warehouse) -> list[str]:
    """Return the messages in meta.alerts."""
    return [record["message"] for record in warehouse.fetch_records("FROM meta.alerts")]
