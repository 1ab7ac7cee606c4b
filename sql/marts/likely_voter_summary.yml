description: One row per likely-voter method, averaging marts.likely_voter_evaluation over test cycles. Compare only methods with the same cycles.
key: [method]
view: true
columns:
  method: VARCHAR | The likely-voter method; marts.likely_voter_evaluation lists them.
  cycles: BIGINT | Test cycles averaged.
  first_cycle: INTEGER | The earliest of them.
  last_cycle: INTEGER | The latest.
  mean_brier: DOUBLE | Mean Brier score, 0-1. Lower is better.
  mean_auc: DOUBLE | Mean area under the ROC curve, 0-1.
  mean_calibration_error: DOUBLE | Mean calibration error, 0-1.
  mean_dem_bias: DOUBLE | Mean of dem_bias, in points.
  mean_abs_dem_bias: DOUBLE | Mean of its absolute value, in points.
  mean_abs_turnout_error: DOUBLE | Mean distance between implied and validated turnout, in points.
