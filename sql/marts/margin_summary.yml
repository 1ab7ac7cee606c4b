description: >-
  One row per cycle, kind of race, distance from the election and kind of interval, scoring
  marts.margin_backtest. Weight by polls to pool.
key: [cycle, race_kind, max_days, method]
columns:
  cycle:
  race_kind: VARCHAR | As in marts.margin_backtest.
  max_days: INTEGER | The band of days to the election, by its upper end, which is 21, 90 or 365.
  method: VARCHAR | total_error (given the sponsor), with_pollster (also given the pollster), textbook or doubled_textbook.
  polls: INTEGER | Polls scored.
  coverage80_pct: DOUBLE | Share of results inside the 80% interval, 0-100.
  coverage95_pct: DOUBLE | Share of results inside the 95% interval, 0-100.
  mean_moe95: DOUBLE | Mean half-width of the 95% interval, in points of margin.
  interval_score80: DOUBLE | Mean width of the 80% interval plus 10 times any distance outside it, in points; lower is better.
  interval_score95: DOUBLE | Mean width of the 95% interval plus 40 times any distance outside it, in points; lower is better.
