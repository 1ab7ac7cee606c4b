description: One row per model fit that the marts are derived from.
key: [fit]
columns:
  fit: VARCHAR | The model family and the fit's name.
  is_reused: BOOLEAN | Whether the last run reused a cached result.
  absent_reason: VARCHAR | Why the fit has no rows, such as insufficient data; null if it has rows.
  cpu_seconds: DOUBLE | CPU time of the run that computed it, in seconds.
  fingerprint: VARCHAR | Hash of its input rows, code and settings.
