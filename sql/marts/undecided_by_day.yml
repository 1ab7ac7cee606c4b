description: >
  One row per office, cycle, scope and day of the last year before the election on which a poll with an undecided
  share ended. Each office, cycle and scope comes from one archive. Compare cycles only on the same basis.
key: [office, cycle, scope, days_to_election]
columns:
  office:
  cycle:
  scope: VARCHAR | national or state. The states that were polled change from day to day.
  days_to_election: INTEGER | Days from the last field day to the election, 0-365.
  polls: INTEGER | Polls that ended on that day, counted once per race.
  undecided_pct: DOUBLE | Their mean undecided share of all respondents, 0-100.
  week_polls: INTEGER | Polls that ended on that day or the six before.
  week_undecided_pct: DOUBLE | Their mean undecided share, 0-100.
  undecided_basis: VARCHAR | reported, or remainder (100 minus every listed candidate).
