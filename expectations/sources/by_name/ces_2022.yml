# The row count is exact. Other counts allow 6% for new releases.
expectations:
  - type: expect_table_row_count_to_equal
    kwargs: {value: 60000}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: cycle, value_set: [2022]}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: intent, mostly: 0.95}
  - type: expect_table_row_count_to_be_between
    kwargs:
      min_value: 31600
      max_value: 35600
      row_condition: {type: comparison, column: {name: voted}, operator: "==", parameter: true}
  - type: expect_table_row_count_to_be_between
    kwargs:
      min_value: 8500
      max_value: 9600
      row_condition: {type: comparison, column: {name: voted_last}, operator: "==", parameter: "no"}
