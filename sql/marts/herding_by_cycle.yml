description: >-
  Did the polls agree more than chance allows? One row per cycle in which five races had polls by three pollsters in
  their last 21 days. The unit is a ratio: independent random samples give 1 or more. Copying others lowers it, and so
  does weighting by party or past vote.
key: [cycle]
columns:
  cycle:
  races: INTEGER | Races between a Democrat and a Republican that three pollsters polled in the last 21 days.
  polls: INTEGER | Their polls of those days.
  herding_ratio: DOUBLE | Mean distance of a poll's margin from other pollsters' mean, over what sampling alone would give.
  lo95: DOUBLE | Lower end of its 95% interval, clustered by race.
  hi95: DOUBLE | Upper end of that interval.
