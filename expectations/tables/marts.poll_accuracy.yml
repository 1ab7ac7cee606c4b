name: marts.poll_accuracy
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: rmse}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: rmse, column_B: mean_absolute_error, or_equal: true, ignore_row_if: either_value_is_missing}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: polls, column_B: races, or_equal: true, ignore_row_if: either_value_is_missing}
  - type: expect_column_values_to_be_between
    kwargs: {column: mean_error, min_value: -200, max_value: 200}
