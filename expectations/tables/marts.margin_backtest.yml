name: marts.margin_backtest
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: total_moe95}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: total_moe95, column_B: total_moe80, or_equal: true}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: total_moe80, column_B: textbook_moe80, or_equal: true}
  - type: expect_column_values_to_be_between
    kwargs: {column: p_leader, min_value: 0.5, max_value: 1}
  - type: expect_column_values_to_be_between
    kwargs: {column: days, min_value: 0, max_value: 365}
