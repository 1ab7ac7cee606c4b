description: >-
  One row per decided race of marts.race_forecasts between a Democrat and a Republican, with the election-eve
  forecast beside the result. The model was chosen on the cycles up to 2024; later ones are held out.
key: [race_id]
columns:
  race_id:
  cycle:
  office:
  state:
  district:
  polls: INTEGER | Polls used; 0 for a race forecast from past results and the polls of other races.
  predicted_margin: DOUBLE | Median of the forecast margin, in points.
  lo80: DOUBLE | Lower end of the 80% interval for the margin, in points.
  hi80: DOUBLE | Upper end of the 80% interval, in points.
  lo95: DOUBLE | Lower end of the 95% interval, in points.
  hi95: DOUBLE | Upper end of the 95% interval, in points.
  p_dem: DOUBLE | Chance that the Democrat wins the seat or the electors, after any runoff, 0-1.
  actual_margin: DOUBLE | The result, in points.
  has_dem_won: BOOLEAN | Whether the Democrat did; null while a runoff is awaited.
  error: DOUBLE | predicted_margin minus actual_margin, in points.
  is_provisional:
