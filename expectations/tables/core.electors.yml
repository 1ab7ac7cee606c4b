name: core.electors
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: electors}
  - type: expect_column_values_to_be_between
    kwargs: {column: electors, min_value: 1, max_value: 100}
  - type: expect_column_values_to_be_in_set
    kwargs:
      column: state
      value_set: [ME, NE]
      row_condition: {type: nullity, column: {name: district}, is_null: false}
    meta: {may_match_no_rows: true}
