name: turnout_2024
expectations:
  - type: expect_table_row_count_to_equal
    kwargs: {value: 52}
  - type: expect_column_values_to_be_between
    kwargs:
      column: vep_turnout_pct
      min_value: 63
      max_value: 65
      row_condition: {type: comparison, column: {name: state}, operator: "==", parameter: US}
