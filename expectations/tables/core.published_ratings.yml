name: core.published_ratings
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: pollster}
  - type: expect_column_values_to_be_between
    kwargs: {column: predictive_plus_minus, min_value: -10, max_value: 10}
