"""The graph's last stages: publish the warehouse, write the report, and summarize the run."""

from contextlib import suppress
from dataclasses import dataclass

from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.futures import PrefectFuture

from pollhouse import sql
from pollhouse.errors import PollhouseError, PublishedWithAlertsError
from pollhouse.flows.graph import Graph, Node, TableFuture, is_cached
from pollhouse.flows.progress import track_stage
from pollhouse.pipeline.cache import prune_cache
from pollhouse.pipeline.publication import RefreshLog, build_meta_records
from pollhouse.pipeline.refresh_plan import RefreshPlan
from pollhouse.pipeline.run import Run
from pollhouse.pipeline.summary import list_alerts, summarize_run
from pollhouse.tasks.publish import publish_report, publish_warehouse
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.published import Warehouse

_ARTIFACT_QUERIES = {
    "pollhouse-checks": """
        SELECT table_name, source, count(*) AS checks, count(*) FILTER (NOT is_passed) AS failed
        FROM meta.checks GROUP BY ALL ORDER BY failed DESC, table_name, source
    """,
    "pollhouse-changed-tables": """
        SELECT table_name, previous_row_count, row_count FROM meta.tables WHERE is_changed ORDER BY ALL
    """,
}


@dataclass(frozen=True)
class Publication:
    """The outcome of the `publish` and `report` nodes."""

    notes: list[str]
    report_error: str | None


def publish_refresh(graph: Graph, plan: RefreshPlan, log: RefreshLog) -> PrefectFuture[list[str]]:
    """Publish the graph's tables with the tables of `meta` that describe them, and prune the cache."""
    node_records = [
        _build_node_record(name, future)
        for name, future in sorted(graph.table_futures.items())
        if sql.get_schema(name) != "meta"
    ]
    graph.add_records("meta.nodes", node_records)
    for table_name, records in build_meta_records(graph.run, plan, log).items():
        graph.add_records(table_name, records)
    tables = list(sql.load_tables().values())
    tables += [custom.table for name, custom in plan.custom_tables.items() if graph.has_table(name)]
    results = graph.defer_tables([table.name for table in tables if graph.has_table(table.name)])
    with track_stage("Publish") as stage:
        future = graph.submit(
            Node("publish"), publish_warehouse, tables, results, plan.published_snapshot, list(log.alerts)
        )
        future.result()
        stage.summary = graph.run.workspace.warehouse_path.name
    # The warehouse is published, so nothing may fail the run now.
    with suppress(OSError):
        source_checksums = [load.file.sha256 for load in log.loads if load.file]
        prune_cache(graph.run.workspace, plan.published_snapshot, source_checksums)
    return future


def write_report(graph: Graph, publish_future: PrefectFuture[list[str]]) -> Publication:
    """Write the report of a published warehouse. A failure is logged and returned, and not raised."""
    notes = publish_future.result()
    with track_stage("Report") as stage:
        future = graph.submit(Node("report", wait_for=[publish_future]), publish_report)
        error = future.result(raise_on_failure=False)
        stage.summary = "not written" if error else graph.run.workspace.report_path.name
    if not error:
        return Publication(notes, None)
    message = f"FAILED: the report. {error}"
    graph.run.log_failure("partial", PollhouseError(message))
    return Publication(notes, message)


def finish_run(run: Run, publication: Publication, *, fail_on_alerts: bool = True) -> str:
    """Return the run's summary. With alerts it is raised, since only a failed flow run notifies anyone."""
    # The build is read, since a client may have opened the published file for writing by now.
    with Warehouse(run.workspace.build_path) as warehouse:
        lines = [summarize_run(warehouse, run.workspace), *publication.notes]
        has_alerts = bool(list_alerts(warehouse))
        for key, query in _ARTIFACT_QUERIES.items():
            create_table_artifact(warehouse.fetch_records(query), key=key)
    if publication.report_error:
        lines.append(publication.report_error)
    summary = "\n".join(lines)
    # An indented block makes Markdown show the sources' text literally.
    markdown = "\n".join(f"    {line}" for line in summary.splitlines())
    create_markdown_artifact(markdown, key="pollhouse-summary", description="What the run published")
    if publication.report_error or (has_alerts and fail_on_alerts):
        raise PublishedWithAlertsError(summary)
    return summary


def _build_node_record(table_name: str, future: TableFuture) -> Record:
    rows = future.result().tables[table_name]
    return {
        "node": table_name,
        "is_reused": is_cached(future),
        "row_count": rows.row_count,
        "file": rows.file_name,
    }
