name: core.poll_versions
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: candidates}
  - type: expect_column_values_to_be_between
    kwargs: {column: margin, min_value: -100, max_value: 100}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: population, value_set: [lv, v, rv, a, unknown]}
