description: One row per cycle and office, scoring marts.forecast_backtest. Weight by races to pool the means.
key: [cycle, office]
columns:
  cycle:
  office:
  races: INTEGER | Races scored.
  unpolled_races: INTEGER | Those among them without a poll.
  mean_error: DOUBLE | Mean of the forecast minus the result, in points.
  rmse: DOUBLE | Root mean square of the same, in points.
  coverage80_pct: DOUBLE | Share of results inside the 80% interval, 0-100.
  coverage95_pct: DOUBLE | Share of results inside the 95% interval, 0-100.
  brier: DOUBLE | Mean squared difference between p_dem and the outcome, 0-1; lower is better.
  is_provisional:
