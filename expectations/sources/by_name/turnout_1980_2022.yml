name: turnout_1980_2022
expectations:
  - type: expect_table_row_count_to_be_between
    kwargs: {min_value: 1140, max_value: 1144}
  - type: expect_column_values_to_be_between
    kwargs:
      column: vep_turnout_pct
      min_value: 65
      max_value: 68
      row_condition:
        type: and
        conditions:
          - {type: comparison, column: {name: cycle}, operator: "==", parameter: 2020}
          - {type: comparison, column: {name: state}, operator: "==", parameter: US}
