description: >
  One row per fit, cycle and quantity of the poll bias model, averaged over statewide races. Biases are in
  points of two-party share, which is half the error on the margin. Signed ones are positive where the Democrat
  was overstated.
key: [fit, cycle, quantity]
columns:
  fit:
  cycle: INTEGER | Election year; null for all cycles together, which is given only for quantities that every cycle has.
  quantity: >-
    VARCHAR | dem_share_bias is the sum of dem_share_undecided_bias, dem_share_house_bias and
    dem_share_other_bias. dem_share_election_day_bias excludes the drift over the last weeks. abs_bias,
    abs_election_day_bias, abs_undecided_bias and abs_house_bias average the races' absolute values, and do not
    add up. poll_sd is one poll's standard deviation, excess_variance its variance beyond sampling in points
    squared, and undecided_level the percent undecided on election day.
  mean: DOUBLE | Posterior mean, in the quantity's unit.
  sd: DOUBLE | Posterior standard deviation.
  lo95: DOUBLE | Lower end of the central 95% posterior interval.
  hi95: DOUBLE | Upper end of that interval.
