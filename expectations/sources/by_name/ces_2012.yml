# The row count is exact. Other counts allow 6% for new releases.
expectations:
  - type: expect_table_row_count_to_equal
    kwargs: {value: 54535}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: cycle, value_set: [2012]}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: intent, mostly: 0.95}
  - type: expect_table_row_count_to_be_between
    kwargs:
      min_value: 41900
      max_value: 47200
      row_condition: {type: comparison, column: {name: voted_last}, operator: "==", parameter: "yes"}
