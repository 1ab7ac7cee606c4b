description: One row per added source, race and figure that an earlier copy of its file had. Editing other races of a file therefore does not make an election-night count newer.
key: [source, race_id, party, votes, pct]
columns:
  source:
  race_id:
  party: VARCHAR | As in raw.results.
  votes: BIGINT | As in raw.results.
  pct: DOUBLE | As in raw.results.
  first_seen_at: TIMESTAMP | When a copy with this figure was first fetched, in UTC.
