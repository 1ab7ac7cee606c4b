name: core.pollsters
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: pollster}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: is_banned}
