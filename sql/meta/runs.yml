description: One row per run. A failed run does not modify the warehouse, so it appears here once a later one is published.
key: [run_id]
columns:
  run_id: VARCHAR | The run's end in UTC, or its start if the process died, as text that sorts by time.
  command: VARCHAR | refresh, backfill with its cycles, or rollback.
  started_at: TIMESTAMP | Start, in UTC.
  seconds: DOUBLE | Wall time until the build was finished or the run failed; null if the process died.
  outcome: VARCHAR | published, partial (published with alerts, or stopped after publishing) or failed (nothing was published).
  message: VARCHAR | The cause of a failure, or the subjects of meta.alerts.
  code_version: VARCHAR | The version of pollhouse.
  code_fingerprint: VARCHAR | Hash of its queries, of its models' code and of their libraries' versions.
  seed: BIGINT | Seed of every random choice in the models.
  settings: VARCHAR | The settings that affect results, as JSON.
  fingerprint: VARCHAR | Hash of the published rows. Runs with the same value published the same tables.
