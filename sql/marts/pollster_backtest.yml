description: >-
  Do ratings predict the next election? One row per even year and predictor: how well the rating from before the cycle
  predicted which polls would miss, and which way. It takes polls of the last 21 days in races that three pollsters
  polled, and subtracts each race's mean from both sides. FiveThirtyEight's latest earlier release is scored on the same
  polls.
key: [cycle, scope, rater, predictor]
columns:
  cycle:
  scope: VARCHAR | all polls, where a pollster that FiveThirtyEight did not rate gets zero lean and the average plus-minus; or rated_by_both, which excludes the pollsters that its release does not list.
  rater: VARCHAR | pollhouse or fivethirtyeight.
  predictor: VARCHAR | lean, lean_and_sponsor or excess_error for pollhouse; house_effect, mean_reverted_bias or predictive_plus_minus for FiveThirtyEight.
  outcome: VARCHAR | What it predicts, signed_error or absolute_error.
  races: INTEGER | Races scored.
  polls: INTEGER | Their polls.
  correlation: DOUBLE | Correlation of prediction and outcome, from -1 to 1.
  slope: DOUBLE | Points of outcome per point of prediction. Under 1 means that the ratings differ more than the pollsters did.
  is_provisional:
