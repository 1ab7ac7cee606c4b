name: core.unmatched_candidates
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: candidate}
  - type: expect_column_values_to_be_between
    kwargs: {column: polls, min_value: 1}
