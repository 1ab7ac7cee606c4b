description: >-
  One row per method, subset of polls and probability bin. How often a poll's leader won, against how often the
  margin command expected it, over marts.margin_backtest without tied polls.
key: [method, subset, p_leader_from]
columns:
  method: VARCHAR | total_error (given the sponsor) or with_pollster (also given the pollster).
  subset: VARCHAR | all; late (the last 21 days) or early; sponsored or unsponsored. Subsets overlap, so filter on one.
  p_leader_from: DOUBLE | Lower edge of the bin of p_leader, which is 0.1 wide.
  polls: INTEGER | Polls in the bin.
  races: INTEGER | Distinct races among them.
  elections: INTEGER | Distinct even years among them, each grouped with the following odd year.
  mean_p_leader: DOUBLE | Their mean chance, 0-1.
  leader_win_rate: DOUBLE | The share whose leader won, 0-1.
  se_by_race: DOUBLE | Standard error of the gap between those two if races were independent; null with one race.
  se_by_election: DOUBLE | The same if only elections were independent, which is more realistic; null with one election.
