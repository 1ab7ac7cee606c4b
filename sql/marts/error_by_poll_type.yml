description: >-
  Do mode, sponsor and population matter? One row per period and type of poll: how its polls of the last 21 days
  differed from the baseline type's in the same races, in points of margin, allowing for the date and the other two
  traits. A row needs five shared races and five pollsters on each side. Pollsters choose their methods, so a difference
  need not be a cause.
key: [period, trait, poll_type]
columns:
  period: VARCHAR | A cycle, such as 2024, or all.
  trait: VARCHAR | mode, sponsor or population.
  poll_type: VARCHAR | A mode or a population as in core.polls, or the party that paid.
  compared_with: VARCHAR | The baseline type, which is live_phone, nonpartisan or lv.
  polls: INTEGER | Polls of this type in races that also have one of the baseline type.
  races: INTEGER | Those races.
  pollsters: INTEGER | Pollsters of those polls.
  lean: DOUBLE | Their error minus the baseline type's, in points. Positive favours the Democrat.
  lean_lo95: &lo DOUBLE | Lower end of its 95% interval, clustered by pollster.
  lean_hi95: &hi DOUBLE | Upper end of that interval.
  excess_error: DOUBLE | Their absolute error minus the baseline type's, in points. Negative is better.
  excess_error_lo95: *lo
  excess_error_hi95: *hi
  is_provisional:
