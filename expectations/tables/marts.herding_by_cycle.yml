name: marts.herding_by_cycle
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: herding_ratio, min_value: 0, max_value: 4}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: hi95, column_B: lo95, or_equal: true}
