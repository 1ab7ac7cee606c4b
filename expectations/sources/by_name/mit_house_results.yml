name: mit_house_results
expectations:
  - type: expect_column_sum_to_be_between
    kwargs:
      column: votes
      min_value: 325000
      max_value: 335000
      row_condition: {type: comparison, column: {name: race_id}, operator: "==", parameter: 2024-house-AK-1}
