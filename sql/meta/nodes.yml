description: One row per table that the graph builds, including staging, with its state after the last run.
key: [node]
columns:
  node: VARCHAR | Schema and name.
  is_reused: BOOLEAN | Whether the last run reused its cached rows.
  row_count: BIGINT | Number of rows.
  file: VARCHAR | Its Parquet file in .pollhouse/WAREHOUSE/tables, which is a cache and may have been deleted.
