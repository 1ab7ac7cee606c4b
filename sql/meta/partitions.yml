description: One row per source, raw table and cycle, with the file that its rows came from. After a backfill, cycles of one source can come from different copies.
key: [source, table_name, cycle]
columns:
  source:
  table_name: VARCHAR | The raw table.
  cycle: INTEGER | Election year; null for rows that belong to no election.
  row_count: BIGINT | Rows loaded.
  validated_count: BIGINT | Number of respondents with validated turnout; null for other tables.
  sha256: VARCHAR | SHA-256 of the file.
  fingerprint: VARCHAR | Hash of the file and of the code that read it.
  fetched_at: TIMESTAMP | When the publisher last served this content, in UTC. Null for a local file, and for a mirror that was filled by hand.
