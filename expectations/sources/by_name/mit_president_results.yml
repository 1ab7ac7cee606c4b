name: mit_president_results
expectations:
  - type: expect_column_sum_to_be_between
    kwargs:
      column: votes
      min_value: 6900000
      max_value: 6950000
      row_condition: {type: comparison, column: {name: race_id}, operator: "==", parameter: 2020-president-PA}
