name: marts.pollster_ratings
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: lean, min_value: -50, max_value: 50}
  - type: expect_column_values_to_be_between
    kwargs: {column: excess_error, min_value: -50, max_value: 50}
  - type: expect_column_values_to_be_between
    kwargs: {column: lean_sd, min_value: 0, max_value: 50}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: lean_hi95, column_B: lean_lo95, or_equal: true}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: excess_error_hi95, column_B: excess_error_lo95, or_equal: true}
