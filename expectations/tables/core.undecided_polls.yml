name: core.undecided_polls
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: undecided_pct, min_value: 0, max_value: 100}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: undecided_basis}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: undecided_basis, value_set: [reported, remainder]}
