name: marts.miss_by_cycle
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: miss}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: undecided_basis}
  - type: expect_column_values_to_be_in_set
    kwargs:
      column: undecided_basis
      value_set: [reported, remainder]
      row_condition: {type: nullity, column: {name: from_undecided}, is_null: false}
    meta: {may_match_no_rows: true}
  - type: expect_column_values_to_be_in_set
    kwargs:
      column: undecided_basis
      value_set: [not measurable]
      row_condition: {type: nullity, column: {name: from_undecided}, is_null: true}
    meta: {may_match_no_rows: true}
