name: marts.forecast_calibration
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: p_dem_from, min_value: 0, max_value: 0.9}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: mean_p_dem, column_B: p_dem_from, or_equal: true}
