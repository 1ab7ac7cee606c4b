description: >-
  How far off was this poll? One row per poll and race, joined to the race and its result, in points of margin. It needs
  no further join or filter, as banned pollsters and overlapping releases are excluded.
view: true
key: [race_id, poll_id]
columns:
  race_id:
  poll_id:
  cycle:
  office:
  state:
  district:
  stage:
  pollster:
  partisan:
  sponsors:
  is_internal:
  mode:
  mid_date: DATE | Median field day.
  days_to_election: INTEGER | Days from mid_date to election day.
  is_late: BOOLEAN | Whether it counts in the average of the last 21 days.
  sample_size:
  population:
  undecided_pct:
  poll_margin: DOUBLE | The poll's Democrat minus Republican, in points; null unless they were the top two.
  actual_margin: DOUBLE | The result, in points; null until decided.
  error: DOUBLE | poll_margin minus actual_margin, in points. Positive means that the Democrat was overstated.
  is_provisional:
