description: One row per poll in the data file of a published study.
key: [source, cycle, line]
columns:
  source:
  study:
  line:
  race_id: VARCHAR | The study's race, which is a cycle, office and state even where there were two contests.
  cycle:
  office:
  state:
  pollster: VARCHAR | The pollster, as the authors spell it.
  pollster_group: VARCHAR | The authors' group for house effects; null for a pollster that has none.
  days_to_election: INTEGER | Days from the last field day to the election. Shirani-Mehr's last day is really the median one.
  sample_size: DOUBLE | Respondents, undecided ones included.
  dem_pct: DOUBLE | The Democrat's share in the poll, 0-100.
  rep_pct: DOUBLE | The Republican's share in the poll, 0-100.
  undecided_pct: DOUBLE | Reported undecided share, 0-100; null where there is none.
  dem_result_pct: DOUBLE | The Democrat's result, 0-100, of all votes for bon and of two-party votes for shirani_mehr.
  rep_result_pct: DOUBLE | The Republican's result, likewise.
