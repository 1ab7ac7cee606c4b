name: marts.undecided_by_day
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: undecided_pct}
  - type: expect_column_values_to_be_between
    kwargs: {column: undecided_pct, min_value: 0, max_value: 100}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: week_polls, column_B: polls, or_equal: true}
