"""The alerts about a run's sources, which make it end with status 3."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pollhouse.errors import InputError
from pollhouse.pipeline.refresh_plan import RefreshPlan
from pollhouse.pipeline.source_load import SourceLoad
from pollhouse.sources.kinds import ADDABLE_KINDS

if TYPE_CHECKING:
    import polars as pl

# Messages by subject, which is a source, a table or a file.
type Alerts = Mapping[str, str]


def find_source_alerts(plan: RefreshPlan, loads: Sequence[SourceLoad], rejected_rows: pl.DataFrame) -> Alerts:
    """Return the alerts about `loads`. Raise `InputError` if a query rejected rows of a just added file."""
    return {
        **_find_load_alerts(loads, rejected_rows.filter("is_refusal")),
        **_find_edit_alerts(plan, loads),
        **_find_directory_alerts(plan, loads),
    }


def _find_load_alerts(loads: Sequence[SourceLoad], refused_rows: pl.DataFrame) -> Alerts:
    alerts = {}
    for load in loads:
        source_refusals = refused_rows.filter(source=load.name)
        if load.errors:
            alerts[load.name] = f"FAILED: {load.name}, and {_describe_fallback(load)}. {load.note}"
        elif source_refusals.height:
            cause = "line {line} ({record}): {reason}".format(**source_refusals.row(0, named=True)).rstrip(
                "."
            )
            if load.plan.is_just_added and load.file:
                raise InputError(f"{load.file.location}, {cause}.")
            alerts[load.name] = f"REJECTED: {load.name}, {cause}."
    return alerts


def _find_edit_alerts(plan: RefreshPlan, loads: Sequence[SourceLoad]) -> Alerts:
    """Return an alert for each raw table that a client edited, if its retained rows have no other copy."""
    if plan.previous_build != plan.published_snapshot:
        return {}
    alerts = {}
    for table_name in sorted(plan.previous_build.find_edited_tables("raw")):
        source_names = [load.name for load in loads if table_name in load.build_retained_conditions()]
        if source_names:
            alerts[table_name] = (
                f"EDITED: a client changed {table_name}, and no file can restore its rows of "
                f"{', '.join(source_names)}. Those rows stay as edited. Add the files again to restore them."
            )
    return alerts


def _find_directory_alerts(plan: RefreshPlan, loads: Sequence[SourceLoad]) -> Alerts:
    directories = ", ".join(f"inbox/{kind}/" for kind in ADDABLE_KINDS)
    alerts = {
        str(path): f"NOT READ: {path}. Move it into one of {directories}." for path in plan.misplaced_files
    }
    built_in_loads = [load for load in loads if load.plan.source.is_remote and not load.plan.source.is_added]
    if plan.mirror and built_in_loads and not any(load.file for load in built_in_loads):
        alerts["mirror"] = f"EMPTY: the mirror {plan.mirror} holds no source. Is it mounted?"
    return alerts


def _describe_fallback(load: SourceLoad) -> str:
    if load.accepted:
        return "another copy is used"
    return "its previous rows are retained" if load.file else "it has no rows yet"
