description: >-
  One row per cycle, office, party and total. The simulated election-eve distribution of electoral votes, or of seats
  among those contested on the main election day. A total that no simulation produced has no row, unless it is the
  actual one.
key: [cycle, office, party, total]
columns:
  cycle:
  office:
  party: VARCHAR | democrat, republican or independent.
  total: INTEGER | Electoral votes for president; otherwise seats won, after any runoff.
  probability: DOUBLE | Chance of exactly this total, 0-1.
  is_actual: BOOLEAN | Whether the results gave this total; null until every contest is decided.
  missing_inputs: VARCHAR | As in marts.race_forecasts.
