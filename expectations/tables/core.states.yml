name: core.states
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: division}
  - type: expect_column_values_to_be_between
    kwargs: {column: latitude, min_value: 18, max_value: 72}
  - type: expect_column_values_to_be_between
    kwargs: {column: longitude, min_value: -180, max_value: -66}
  - type: expect_column_values_to_be_between
    kwargs: {column: median_age, min_value: 20, max_value: 60}
  - type: expect_column_values_to_be_between
    kwargs: {column: white_pct, min_value: 1, max_value: 100}
