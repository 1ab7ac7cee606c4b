name: marts.race_forecasts
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: p_dem}
  - type: expect_column_values_to_be_between
    kwargs: {column: p_dem, min_value: 0, max_value: 1}
  - type: expect_column_values_to_not_be_null
    kwargs:
      column: predicted_margin
      row_condition: {type: comparison, column: {name: matchup}, operator: "==", parameter: dem_rep}
    meta: {may_match_no_rows: true}
  - type: expect_column_values_to_be_between
    kwargs:
      column: p_ind
      min_value: 0
      max_value: 0
      row_condition: {type: comparison, column: {name: matchup}, operator: "==", parameter: dem_rep}
    meta: {may_match_no_rows: true}
