"""The flow that publishes the version before the last change again."""

from pathlib import Path

from prefect import flow

from pollhouse.errors import WarehouseError
from pollhouse.flows.graph import Node, defer_result, open_graph
from pollhouse.flows.notifications import notify_failure
from pollhouse.flows.publication import finish_run, write_report
from pollhouse.pipeline.rollback import plan_rollback
from pollhouse.pipeline.run import start_run
from pollhouse.tasks.publish import publish_warehouse
from pollhouse.tasks.query import recover_rows
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import Workspace


@flow(
    name="pollhouse-rollback",
    flow_run_name="rollback",
    persist_result=False,
    on_failure=[notify_failure],
    on_crashed=[notify_failure],
)
def rollback(warehouse: Path) -> str:
    """Publish the previous tables again. The run log and users' own objects are not rolled back."""
    workspace = Workspace(warehouse)
    workspace.require_rollback_version()
    run = start_run(workspace, "rollback", is_synthetic=_is_synthetic(workspace))
    with run.lock_warehouse(), open_graph(run) as graph:
        plan = plan_rollback(run)
        recovery = graph.submit(Node("recover rows"), recover_rows, plan.previous_path, plan.conditions)
        results = dict.fromkeys(plan.conditions, defer_result(recovery))
        publish_future = graph.submit(
            Node("publish"), publish_warehouse, plan.tables, results, plan.published_snapshot, []
        )
        publication = write_report(graph, publish_future)
        # The restored alerts are those of an earlier run.
        return finish_run(run, publication, fail_on_alerts=False)


def _is_synthetic(workspace: Workspace) -> bool:
    try:
        with Warehouse(workspace.warehouse_path) as warehouse:
            return warehouse.is_synthetic
    except WarehouseError as error:
        raise WarehouseError(f"{error} The previous version is {workspace.rollback_path}.") from None
