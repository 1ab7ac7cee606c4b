"""The `status` command."""

import json
from typing import Annotated

import typer

from pollhouse.cli.options import ALERT_EXIT_STATUS, Format, FormatOption, WarehouseOption
from pollhouse.cli.output import format_table, print_message, print_result, print_rows
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE, Workspace


def run_status(
    check: Annotated[
        bool, typer.Option("--check", help="Print only the alerts, and exit with status 3 if there are any.")
    ] = False,
    format: FormatOption = Format.table,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Show the last runs, the sources and what changed.

    Its alerts include overdue results, a stale schedule, a feed with no new poll and a run that died.
    As CSV it shows only the sources.

    \b
    Examples:
      pollhouse status
      pollhouse status --format json
      pollhouse status --check
    """
    from pollhouse.pipeline import status, summary
    from pollhouse.pipeline.results_template import update_result_templates
    from pollhouse.pipeline.run_log import list_unpublished_runs
    from pollhouse.warehouse.published import SYNTHETIC_NOTICE, Warehouse

    workspace = Workspace(warehouse)
    unpublished_runs = list_unpublished_runs(workspace)
    failed_runs = status.list_failed_runs(unpublished_runs)
    if failed_runs and not warehouse.exists():
        print_message(f"The last run failed: {failed_runs[-1]['message']}")
        if check:
            raise typer.Exit(ALERT_EXIT_STATUS)
    with Warehouse(warehouse) as published:
        if check:
            alerts = status.list_current_alerts(published, workspace, unpublished_runs)
            print_result("\n".join(alerts) or "No alerts.")
            raise typer.Exit(ALERT_EXIT_STATUS if alerts else 0)
        sections = status.build_sections(published, workspace, unpublished_runs)
        if format is Format.json:
            records_by_key = {key: section.records for key, section in sections.items()}
            print(
                json.dumps({"is_synthetic": published.is_synthetic, **records_by_key}, default=str, indent=1)
            )
        elif format is Format.csv:
            print_rows(sections["sources"].column_names, sections["sources"].rows, format)
        else:
            print_result(summary.describe_contents(published, warehouse.name))
            for section in sections.values():
                body = f"\n{format_table(section.column_names, section.rows)}" if section.records else " none"
                print_result(f"\n{section.title}:{body}")
        for line in summary.describe_unmatched_candidates(published) + update_result_templates(
            published, workspace
        ):
            print_message(line)
        if published.upgrade_advice:
            print_message(published.upgrade_advice)
        if published.is_synthetic:
            print_message(SYNTHETIC_NOTICE)
