name: marts.pollster_backtest
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: correlation, min_value: -1, max_value: 1}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: polls, column_B: races, or_equal: true}
