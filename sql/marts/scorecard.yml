description: >-
  How did the polls do? One row per cycle, office and kind of race: the record of single polls of the last 21 days, in
  points of margin. Each poll counts once, so much-polled races weigh most; marts.poll_accuracy counts each race once.
  Runoffs and all-party first rounds count, but races within one party do not.
key: [cycle, office, race_kind]
columns:
  cycle:
  office:
  race_kind: VARCHAR | national, statewide or district for a Democrat against a Republican; independent where one is in the top two and takes the missing party's side of the margin.
  races: INTEGER | Decided races with such a poll.
  polls: INTEGER | Polls, counted once per race.
  mean_error: DOUBLE | Mean of poll minus result, in points. Positive overstates the Democrat's side.
  mean_absolute_error: DOUBLE | Mean absolute value of that error, in points.
  rmse: DOUBLE | Root mean square of that error, in points.
  leader_won_pct: DOUBLE | Share of polls whose leader got more votes than the other, 0-100. A tie counts as half.
  sized_polls: INTEGER | Polls that give a sample size, which the next two columns are based on.
  inside_moe_pct: DOUBLE | Share of polls whose textbook 95% interval for the lead contained the result, 0-100.
  inside_stated_moe_pct: DOUBLE | Share whose lead missed by no more than the margin usually printed, 98 / sqrt(sample_size), 0-100. That margin is for one share, though readers apply it to the lead.
  is_provisional:
