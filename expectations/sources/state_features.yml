name: state_features
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: value}
  - type: expect_column_values_to_be_between
    kwargs:
      column: value
      min_value: 0
      max_value: 100
      row_condition: {type: comparison, column: {name: feature}, operator: "IN", parameter: [white_pct, black_pct, hispanic_other_pct, college_pct, white_working_class_pct, white_evangelical_pct]}
    meta: {may_match_no_rows: true}
  - type: expect_column_unique_value_count_to_be_between
    kwargs: {column: state, min_value: 51, max_value: 51}
    meta: {real_only: true}
