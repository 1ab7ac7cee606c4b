description: One row per cycle and state, plus a national row (US) that must not be averaged with them.
key: [cycle, state]
columns:
  cycle:
  state:
  vep_turnout_pct: DOUBLE | Votes as a share of the voting-eligible population, 0-100.
  basis: VARCHAR | Which votes are counted. total_ballots; highest_office where ballots were not counted; stated where a user gave only the rate.
  eligible_voters: BIGINT | The voting-eligible population; null where only the rate is given.
  source:
