name: results
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: cycle, min_value: 1936, max_value: 2100}
  - type: expect_column_values_to_be_between
    kwargs: {column: votes, min_value: 0, max_value: 200000000}
  - type: expect_column_values_to_not_be_null
    kwargs:
      column: votes
      mostly: 0.95
      row_condition: {type: comparison, column: {name: layout}, operator: "==", parameter: fte}
    meta: {real_only: true, may_match_no_rows: true}
