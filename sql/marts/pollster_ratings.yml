description: >-
  Whom can I trust next time? One row per pollster and year, from its first poll to the coming election: its rating
  before that cycle, in points of margin, against the other pollsters in the same races. Lean persists from one
  cycle to the next, but accuracy only weakly, so read the verdicts before you rank. Banned pollsters are not rated.
key: [cycle, pollster]
columns:
  cycle: INTEGER | The election year that the rating is for. It is based on earlier cycles, and for a new pollster on the mode and sponsor of its first poll.
  pollster:
  polls: INTEGER | Polls that the lean is based on, which are those of earlier cycles that could be compared with another pollster's. With none, the rating is a prior.
  late_polls: INTEGER | Polls that excess_error is based on, which are from the last 21 days of races with a settled result.
  last_polled: INTEGER | The latest earlier cycle that it polled; null for a new pollster.
  lean: DOUBLE | Expected margin of a poll that no party paid for, minus a typical pollster's, in points. Positive favours the Democrat.
  lean_lo95: &lo DOUBLE | Lower end of its 95% interval.
  lean_hi95: &hi DOUBLE | Upper end of that interval.
  lean_verdict: VARCHAR | democrat or republican where the interval excludes zero; otherwise cannot tell.
  lean_sd: DOUBLE | Standard deviation of the lean that it will show in this one cycle, in points. It adds the transient variation between cycles to the interval's uncertainty.
  dem_sponsored_lean: DOUBLE | The lean of a poll that it conducts for the Democrats, in points.
  rep_sponsored_lean: DOUBLE | The lean of a poll that it conducts for the Republicans, in points.
  excess_error: DOUBLE | Expected absolute error of a late poll minus that of other pollsters' polls of the same race, size, date and sponsorship, in points. Negative is better.
  excess_error_lo95: *lo
  excess_error_hi95: *hi
  accuracy_verdict: VARCHAR | better or worse where the interval excludes zero; otherwise cannot tell.
  herding_ratio: DOUBLE | Expected distance of its late polls from other pollsters' mean, over what sampling alone would give. A value under 1 is closer than expected of independent random samples.
  herding_ratio_lo95: *lo
  herding_ratio_hi95: *hi
