description: One row per test cycle, model and non-empty propensity bin of width 0.05.
key: [cycle, method, bin_start]
columns:
  cycle:
  method: VARCHAR | The likely-voter method; marts.likely_voter_evaluation lists them.
  bin_start: DOUBLE | Lowest propensity in the bin, 0-1.
  bin_end: DOUBLE | Where the next bin starts. The last bin includes 1.
  respondents: INTEGER | Validated respondents in the bin.
  voters: INTEGER | How many of them voted.
