name: marts.scorecard
expectations:
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: rmse, column_B: mean_absolute_error, or_equal: true}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: polls, column_B: races, or_equal: true}
  - type: expect_column_values_to_be_between
    kwargs: {column: leader_won_pct, min_value: 0, max_value: 100}
  - type: expect_column_values_to_be_between
    kwargs: {column: inside_moe_pct, min_value: 0, max_value: 100}
