name: mit_senate_results
expectations:
  - type: expect_column_sum_to_be_between
    kwargs:
      column: votes
      min_value: 8350000
      max_value: 8400000
      row_condition: {type: comparison, column: {name: race_id}, operator: "==", parameter: 2018-senate-TX}
