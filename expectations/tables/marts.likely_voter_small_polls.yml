name: marts.likely_voter_small_polls
expectations:
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: margin_p95, column_B: margin_p05, or_equal: true}
  - type: expect_column_values_to_be_between
    kwargs: {column: within_3_pct, min_value: 0, max_value: 100}
