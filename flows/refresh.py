"""The refresh and backfill flows."""

from prefect import flow

from pollhouse.flows.custom_tables import build_custom_tables
from pollhouse.flows.graph import open_graph
from pollhouse.flows.models import fit_models
from pollhouse.flows.notifications import notify_failure
from pollhouse.flows.publication import finish_run, publish_refresh, write_report
from pollhouse.flows.sources import load_sources
from pollhouse.flows.tables import (
    build_core_tables,
    build_mart_tables,
    collect_rejected_rows,
)
from pollhouse.pipeline.alerts import find_source_alerts
from pollhouse.pipeline.publication import RefreshLog
from pollhouse.pipeline.refresh_plan import plan_refresh
from pollhouse.pipeline.request import Request
from pollhouse.pipeline.run import start_run
from pollhouse.warehouse.workspace import Workspace


@flow(
    name="pollhouse-refresh",
    flow_run_name="{request.command}",
    persist_result=False,
    on_failure=[notify_failure],
    on_crashed=[notify_failure],
)
def refresh(request: Request) -> str:
    """Load what changed, refit what depends on it, publish, and return a summary."""
    request.raise_if_invalid()
    run = start_run(Workspace(request.warehouse), request.command, is_synthetic=request.sample)
    with run.lock_warehouse():
        plan = plan_refresh(request, run)
        with open_graph(run, plan.forced_nodes) as graph:
            loads = load_sources(graph, plan)
            core_checks = build_core_tables(graph, plan.edges)
            source_alerts = find_source_alerts(plan, loads, collect_rejected_rows(graph))
            fits = fit_models(graph, plan.edges)
            mart_checks = build_mart_tables(graph, plan.edges)
            custom_checks, custom_alerts = build_custom_tables(graph, plan)
            log = RefreshLog(
                loads, core_checks + mart_checks + custom_checks, fits, {**source_alerts, **custom_alerts}
            )
            publication = write_report(graph, publish_refresh(graph, plan, log))
        return finish_run(run, publication)


# The same graph under another name. The request's `cycles` limit what is loaded.
backfill = refresh.with_options(name="pollhouse-backfill", description="Load or reload some cycles.")
