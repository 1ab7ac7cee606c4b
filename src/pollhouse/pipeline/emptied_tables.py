"""The lines of a run's summary that name each mart that lost all its rows, and the cause."""

import json
from collections import defaultdict
from collections.abc import Collection

from pollhouse.warehouse.published import Warehouse

# Each emptied mart, with the model families and the other emptied tables that it is derived from.
_EMPTIED_MARTS = """
    WITH RECURSIVE emptied AS (
        SELECT table_name FROM meta.tables WHERE row_count = 0 AND previous_row_count > 0
    ),
    ancestors AS (
        SELECT table_name, table_name AS ancestor FROM emptied WHERE table_name LIKE 'marts.%'
        UNION
        SELECT table_name, input FROM ancestors JOIN meta.lineage ON node = ancestor
    )
    SELECT
        table_name,
        list(ancestor[7:] ORDER BY ancestor) FILTER (ancestor LIKE 'model.%') AS models,
        list(ancestor ORDER BY ancestor) FILTER (ancestor LIKE 'core.%' AND ancestor IN (FROM emptied))
            AS emptied_inputs
    FROM ancestors GROUP BY table_name ORDER BY table_name
"""
_LAST_RUN = (
    "SELECT command, settings FROM meta.runs WHERE fingerprint IS NOT NULL ORDER BY run_id DESC LIMIT 1"
)
_MODELS_WITH_ABSENT_FITS = """
    SELECT DISTINCT split_part(fit, '/', 1) AS model FROM meta.fits WHERE absent_reason IS NOT NULL
"""


def describe_emptied_marts(warehouse: Warehouse) -> list[str]:
    """Return a line for each cause by which the last run emptied marts."""
    marts = warehouse.fetch_records(_EMPTIED_MARTS)
    if not marts:
        return []
    (run,) = warehouse.fetch_records(_LAST_RUN)
    enabled_models = set(json.loads(run["settings"])["models"])
    incomplete_models = {record["model"] for record in warehouse.fetch_records(_MODELS_WITH_ABSENT_FITS)}
    names_by_cause = defaultdict(list)
    for mart in marts:
        models = set(mart["models"] or ())
        if run["command"] == "rollback":
            cause = "the restored version has no rows in them"
        elif models - enabled_models:
            cause = f"the `models` setting omits {_join_names(models - enabled_models)}"
        elif mart["emptied_inputs"]:
            cause = f"no rows remain in {_join_names(mart['emptied_inputs'])}"
        elif models & incomplete_models:
            cause = (
                f"fits of {_join_names(models & incomplete_models)} have no result (see `pollhouse status`)"
            )
        else:
            cause = "no row of their inputs qualifies any more (see `pollhouse lineage`)"
        names_by_cause[cause].append(mart["table_name"])
    return [f"Emptied, because {cause}: {_join_names(names)}." for cause, names in names_by_cause.items()]


def _join_names(names: Collection[str]) -> str:
    return ", ".join(sorted(names))
