name: marts.correlation_matrices
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: correlation}
  - type: expect_column_values_to_be_between
    kwargs: {column: correlation, min_value: -1, max_value: 1}
  - type: expect_column_values_to_be_between
    kwargs:
      column: correlation
      min_value: 1
      max_value: 1
      row_condition: {type: column_comparison, column: {name: state}, operator: "==", other_column: {name: other_state}}
    meta: {may_match_no_rows: true}
