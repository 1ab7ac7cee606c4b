# The row count is exact. Shares allow 6% for new releases, and are of those with an answer, so an item that
# the reader left blank, or a release from before validation, does not fail the file.
name: ces_2020
expectations:
  - type: expect_table_row_count_to_equal
    kwargs: {value: 61000}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: cycle, value_set: [2020]}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: intent, value_set: [already_voted, definitely, plan_early], mostly: 0.65}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [true], mostly: 0.6}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [false], mostly: 0.31}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted_last, value_set: ["yes"], mostly: 0.69}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted_last, value_set: ["no", not_sure], mostly: 0.21}
