description: >
  One row per fit, cycle and result group with undecided shares: which way undecided voters broke. Groups are
  defined by the result, so this explains the past and cannot feed a forecast.
key: [fit, cycle, result_group]
columns:
  fit:
  cycle:
  result_group: VARCHAR | strong_dem or strong_rep where that party won by more than 6 points, and otherwise close.
  races: INTEGER | Races in the group.
  gamma: >-
    DOUBLE | Posterior mean shift of the result from the polls per 10 points undecided, in log odds. It keeps its
    paper's sign: positive means that undecided voters broke Republican. 0.1 is about 2.5 points of share.
  sd: DOUBLE | Posterior standard deviation of gamma.
  lo95: DOUBLE | Lower end of gamma's central 95% posterior interval.
  hi95: DOUBLE | Upper end of that interval.
  p_broke_republican: DOUBLE | Posterior probability that gamma is positive, 0-1.
