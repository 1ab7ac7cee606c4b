description: >-
  One row per cycle and method, summarising marts.correlation_backtest. The model was chosen on the cycles up
  to 2024; later ones are held out.
key: [cycle, method]
columns:
  cycle:
  method: VARCHAR | none, oracle, uniform_swing, demographic, geographic, historical or combined. Two more are ablations of combined, correlation_only (every correlation, on the plain average) and corrections_only (the election-eve forecast, with no result).
  races: INTEGER | Races scored.
  rmse_before: DOUBLE | Root mean square of error_before, in points.
  rmse_after: DOUBLE | Root mean square of error_after, in points.
  races_helped: INTEGER | Races whose absolute error fell.
  races_hurt: INTEGER | Races whose absolute error rose.
  mean_gain: DOUBLE | Mean reduction in absolute error, in points.
  median_gain: DOUBLE | Median reduction in absolute error, in points.
  joint_log_score: DOUBLE | Natural log of the density that the method gave beforehand to all these results together; higher is better. Null for oracle, which has no density.
