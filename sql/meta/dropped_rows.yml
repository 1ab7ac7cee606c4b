description: >-
  One row per poll, result or turnout figure that a run removed from raw or changed, and one per cycle for other tables
  and for a source that was removed. Rows are only appended.
columns:
  dropped_at: TIMESTAMP | Start of the run, in UTC.
  source: VARCHAR | The source that the rows came from, which may since have been removed.
  table_name: VARCHAR | The raw table.
  cycle:
  reason: VARCHAR | missing (the new version of the file lacks it), changed (that version has other values) or source_removed.
  record: VARCHAR | What it was, with its previous values; null where a whole cycle's rows are counted together.
  row_count: BIGINT | Number of raw rows that the record represents.
