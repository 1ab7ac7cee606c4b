description: One row per source that the catalog or a user names, with the copy that was last loaded.
key: [source]
columns:
  source: VARCHAR | Name of the catalog entry.
  kind: VARCHAR | The reader that parses the file.
  status: VARCHAR | The outcome in the last run. loaded, unchanged, kept (its file is missing), skipped (not fetched) or failed. Unless it is loaded, its previous rows are retained.
  note: VARCHAR | Why it failed or was skipped, or any other notice from the last run.
  publisher: VARCHAR | Who published the data.
  licence: VARCHAR | The licence of the data.
  citation: VARCHAR | How to credit the data.
  is_added: BOOLEAN | Whether a user added it. An added result, turnout figure or cycle of respondents replaces the built-in one.
  may_replace: BOOLEAN | Whether its respondents may replace a cycle that is far larger, or validated where they are not.
  is_synthetic: BOOLEAN | Whether the data are synthetic.
  precedence: INTEGER | Where sources overlap, the lowest number is preferred.
  location: VARCHAR | Where the copy came from, without credentials.
  version: VARCHAR | The publisher's version of the copy, where it gives one.
  sha256: VARCHAR | SHA-256 of the copy.
  size_bytes: BIGINT | Size of the copy.
  loaded_at: TIMESTAMP | When this content was first loaded, in UTC. Among added sources, the latest is preferred.
  checked_at: TIMESTAMP | When the source was last fetched and validated, in UTC.
  fingerprint: VARCHAR | Hash of the copy and of the code that read it. Null while a backfill has loaded only some of its cycles.
  entry: VARCHAR | An added source's catalog entry as JSON, so that later runs retain it.
