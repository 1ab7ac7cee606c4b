name: marts.error_by_poll_type
expectations:
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: polls, column_B: races, or_equal: true}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: lean_hi95, column_B: lean_lo95, or_equal: true}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: excess_error_hi95, column_B: excess_error_lo95, or_equal: true}
