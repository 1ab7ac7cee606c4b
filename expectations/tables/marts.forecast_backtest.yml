name: marts.forecast_backtest
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: predicted_margin, min_value: -100, max_value: 100}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: lo80, column_B: lo95, or_equal: true}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: hi80, column_B: lo80, or_equal: true}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: hi95, column_B: hi80, or_equal: true}
