# The row count is exact. Shares allow 6% for new releases, and are of those with an answer, so an item that
# the reader left blank, or a release from before validation, does not fail the file.
name: ces_2008
expectations:
  - type: expect_table_row_count_to_equal
    kwargs: {value: 32800}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: cycle, value_set: [2008]}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: intent, value_set: [already_voted, definitely, plan_early], mostly: 0.65}
