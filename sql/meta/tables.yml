description: One row per table or view that pollhouse owns, with what the last run changed.
key: [table_name]
columns:
  table_name: VARCHAR | Schema and name.
  row_count: BIGINT | Current number of rows; null for views and for meta.
  previous_row_count: BIGINT | Number of rows before the last run.
  is_changed: BOOLEAN | Whether the last run changed any row.
  content_hash: VARCHAR | Order-independent hash of the rows.
