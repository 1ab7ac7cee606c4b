description: One row per rejected line of a source, with the reason.
columns:
  source:
  line:
  step: VARCHAR | reader, or the staging query that rejected the row.
  reason: VARCHAR | Why the row was rejected.
  record: VARCHAR | An excerpt that identifies the row.
  row_count: BIGINT | Number of source rows that the record represents; null means one.
  is_refusal: BOOLEAN | Whether the rejection raises an alert, because a user added the rows and must correct or confirm them.
  replaced_by: VARCHAR | The source whose rows are used instead; null if the row was rejected for another reason.
