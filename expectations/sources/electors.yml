name: electors
expectations:
  - type: expect_column_sum_to_be_between
    kwargs:
      column: electors
      min_value: 538
      max_value: 538
      row_condition: {type: comparison, column: {name: cycle}, operator: "==", parameter: 2024}
    meta: {real_only: true}
