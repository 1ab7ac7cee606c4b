description: One row per published count that is known to be wrong, from corrections.toml.
key: [race_id]
columns:
  source:
  line:
  race_id:
  cycle:
  wrong_votes: BIGINT | Total valid votes in the wrong count, which identifies it in any source.
  layout: VARCHAR | As in raw.results, where a valid count in another layout has the same total.
  reason: VARCHAR | What is wrong with it.
