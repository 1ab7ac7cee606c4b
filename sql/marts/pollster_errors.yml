description: >-
  How did this pollster do in one cycle? One row per cycle and pollster: the error of its polls in the last 21 days,
  over every office, in points of margin. It is a record, much of it luck, and not a ranking. To compare pollsters, use
  marts.pollster_ratings.
view: true
key: [cycle, pollster]
columns:
  cycle:
  pollster:
  polls: INTEGER | Its polls, counted once per race.
  races: INTEGER | Races that they cover.
  mean_error: DOUBLE | Mean of poll minus result, in points of margin. Positive means that the Democrat was overstated.
  mean_absolute_error: DOUBLE | Mean absolute error, in points of margin.
  excess_absolute_error: DOUBLE | Mean absolute error minus that of other pollsters' polls of the same race, in points. Null where no other pollster polled its races.
  is_provisional:
  field_mean_error: DOUBLE | Mean error of other pollsters' polls of the same races, in points, averaged over this pollster's polls. Null where no other pollster polled its races.
  field_mean_absolute_error: DOUBLE | The same for the absolute error, in points.
