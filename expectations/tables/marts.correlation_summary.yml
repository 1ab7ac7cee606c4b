name: marts.correlation_summary
expectations:
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: races, column_B: races_helped, or_equal: true}
  - type: expect_column_values_to_not_be_null
    kwargs:
      column: joint_log_score
      row_condition: {type: comparison, column: {name: method}, operator: "!=", parameter: oracle}
    meta: {may_match_no_rows: true}
