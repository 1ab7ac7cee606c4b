name: marts.margin_calibration
expectations:
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: mean_p_leader, column_B: p_leader_from, or_equal: true}
  - type: expect_column_values_to_be_between
    kwargs: {column: leader_win_rate, min_value: 0, max_value: 1}
