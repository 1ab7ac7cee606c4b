description: >-
  One row per poll and settled race from 2006, Democrat against Republican, up to a year out. The margin
  command's output for that poll alone, given its sponsor, with parameters from earlier cycles only.
key: [race_id, poll_id]
columns:
  race_id:
  poll_id:
  cycle:
  race_kind: VARCHAR | national (the presidential vote), generic_ballot, president (in a state or district), senate, governor or house.
  days: INTEGER | Days from the median field day to the election.
  partisan:
  poll_margin: DOUBLE | The poll's margin, in points. The textbook intervals are centred on it.
  expected_margin: DOUBLE | poll_margin minus any sponsor's average bias, in points. The total-error intervals are centred on it.
  actual_margin: DOUBLE | The result, in points.
  total_moe80: DOUBLE | Half the width of the 80% total-error interval, in points of margin.
  total_moe95: DOUBLE | Half the width of the 95% total-error interval, in points of margin.
  textbook_moe80: DOUBLE | Half the width of the 80% interval from sampling error alone, in points of margin.
  textbook_moe95: DOUBLE | Half the width of the 95% interval from sampling error alone, in points of margin.
  p_leader: DOUBLE | Chance that the poll's leader wins, 0.5-1.
  pollster_expected_margin: DOUBLE | expected_margin when the pollster is also given, from its rating before that cycle.
  pollster_moe80: DOUBLE | total_moe80, likewise.
  pollster_moe95: DOUBLE | total_moe95, likewise.
  pollster_p_leader: DOUBLE | p_leader, likewise.
