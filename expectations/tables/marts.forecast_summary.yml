name: marts.forecast_summary
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: brier, min_value: 0, max_value: 1}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: coverage95_pct, column_B: coverage80_pct, or_equal: true}
