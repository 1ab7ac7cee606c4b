name: core.archive_polls
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: margin, min_value: -100, max_value: 100}
  - type: expect_column_values_to_be_between
    kwargs: {column: undecided_pct, min_value: 0, max_value: 100}
  - type: expect_column_values_to_not_be_null
    kwargs:
      column: undecided_basis
      row_condition: {type: nullity, column: {name: undecided_pct}, is_null: false}
    meta: {may_match_no_rows: true}
