name: marts.poll_averages
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: hi95}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: hi95, column_B: lo95}
  - type: expect_column_values_to_be_between
    kwargs: {column: average, min_value: -100, max_value: 100}
