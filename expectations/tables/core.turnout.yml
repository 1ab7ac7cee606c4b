name: core.turnout
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: vep_turnout_pct}
  - type: expect_column_values_to_be_between
    kwargs: {column: vep_turnout_pct, min_value: 1, max_value: 100}
