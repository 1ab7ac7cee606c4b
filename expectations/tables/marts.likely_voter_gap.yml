name: marts.likely_voter_gap
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: mean_gap}
  - type: expect_column_values_to_be_between
    kwargs: {column: mean_gap, min_value: -200, max_value: 200}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: pairs, column_B: pollsters, or_equal: true}
