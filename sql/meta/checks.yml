description: One row per expectation, with its latest outcome on the source or table that it validates, and one per check that stopped an earlier run.
columns:
  source: VARCHAR | The source whose rows were checked; null for a core or marts table.
  table_name: VARCHAR | The table.
  expectation: VARCHAR | The Great Expectations type.
  arguments: VARCHAR | Its arguments as JSON, including any row condition.
  is_passed: BOOLEAN | Whether the expectation passed. A copy of a source that fails is not loaded, and a table that fails is not published.
  observed: VARCHAR | The observed value.
  failed_run_id: VARCHAR | The run in meta.runs that this check stopped; null for the checks of the published data.
