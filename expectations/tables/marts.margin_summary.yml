name: marts.margin_summary
expectations:
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: coverage95_pct, column_B: coverage80_pct, or_equal: true}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: interval_score95, column_B: mean_moe95, or_equal: true}
