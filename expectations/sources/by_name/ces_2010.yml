# The row count is exact. Other counts allow 6% for new releases.
expectations:
  - type: expect_table_row_count_to_equal
    kwargs: {value: 55400}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: cycle, value_set: [2010]}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: intent, mostly: 0.95}
  - type: expect_table_row_count_to_be_between
    kwargs:
      min_value: 31800
      max_value: 35900
      row_condition: {type: comparison, column: {name: voted}, operator: "==", parameter: true}
  - type: expect_table_row_count_to_be_between
    kwargs:
      min_value: 45700
      max_value: 51500
      row_condition: {type: comparison, column: {name: voted_last}, operator: "==", parameter: "yes"}
  - type: expect_table_row_count_to_be_between
    kwargs:
      min_value: 2600
      max_value: 3000
      row_condition: {type: comparison, column: {name: intent}, operator: "==", parameter: "no"}
  - type: expect_table_row_count_to_be_between
    kwargs:
      min_value: 2500
      max_value: 2900
      row_condition: {type: comparison, column: {name: intent}, operator: "==", parameter: undecided}
