description: >
  One row per fit and race: the error that the race's polls of the last 35 days shared, and its parts. Posterior
  means in points of two-party share, which is half the error on the margin. Positive means that the Democrat was
  overstated. A race appears in several fits, so filter on fit.
key: [fit, race_id]
columns:
  fit:
  race_id:
  cycle:
  polls: INTEGER | Polls of the race in the fit.
  dem_share_bias: DOUBLE | Expected poll minus result, in points of two-party share. The sum of the undecided, house and other parts.
  dem_share_bias_sd: &sd DOUBLE | Posterior standard deviation of the preceding column.
  dem_share_election_day_bias: DOUBLE | The bias had the same pollsters polled on election day, in points of two-party share.
  dem_share_election_day_bias_sd: *sd
  dem_share_undecided_bias: DOUBLE | The part due to undecided voters, in points of two-party share; null where it is not measurable.
  dem_share_undecided_bias_sd: *sd
  dem_share_house_bias: DOUBLE | The part due to which pollsters polled the race, in points of two-party share; null in fits without house effects.
  dem_share_house_bias_sd: *sd
  dem_share_other_bias: DOUBLE | The rest, in points of two-party share. It includes any undecided part that is not measurable.
  dem_share_other_bias_sd: *sd
  excess_variance: DOUBLE | One poll's variance beyond sampling and house effects, in points of two-party share, squared.
  excess_variance_sd: *sd
  poll_sd: DOUBLE | One poll's standard deviation, sampling included, in points of two-party share.
  poll_sd_sd: *sd
  undecided_level: DOUBLE | Percent undecided on election day, of those who chose either party or neither yet; null where it is not measurable.
  undecided_level_sd: *sd
