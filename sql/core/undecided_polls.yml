description: >
  One row per poll and race with an undecided share, for races between a Democrat and a Republican. Archives
  cannot be matched poll by poll, so each office and cycle has its state polls from one archive, on one basis, and
  likewise its national ones. Banned pollsters and overlapping releases are excluded.
key: [race_id, poll_id]
columns:
  poll_id:
  race_id:
  cycle:
  office:
  state:
  pollster:
  days_to_election: INTEGER | Days from the last field day to the election.
  dem_pct: DOUBLE | The Democrat's share, 0-100.
  rep_pct: DOUBLE | The Republican's share, 0-100.
  undecided_pct: DOUBLE | Undecided share, 0-100.
  undecided_basis: VARCHAR | reported, or remainder (100 minus every listed candidate).
  source:
