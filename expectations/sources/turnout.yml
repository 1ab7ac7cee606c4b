name: turnout
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: vep_turnout_pct}
  - type: expect_column_values_to_be_between
    kwargs: {column: vep_turnout_pct, min_value: 15, max_value: 85}
    meta: {real_only: true}
  - type: expect_column_values_to_be_between
    kwargs: {column: cycle, min_value: 1948, max_value: 2100}
