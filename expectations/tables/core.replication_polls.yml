name: core.replication_polls
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs: {column: study, value_set: [bon, shirani_mehr]}
  - type: expect_column_values_to_be_between
    kwargs: {column: dem_result_pct, min_value: 0, max_value: 100}
  - type: expect_column_values_to_be_between
    kwargs: {column: rep_result_pct, min_value: 0, max_value: 100}
