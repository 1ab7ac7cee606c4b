name: marts.undecided_breaks
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: gamma}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: result_group, value_set: [strong_dem, close, strong_rep]}
  - type: expect_column_values_to_be_between
    kwargs: {column: p_broke_republican, min_value: 0, max_value: 1}
