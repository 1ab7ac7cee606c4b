name: core.candidates
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs: {column: party, value_set: [democrat, republican, other]}
  - type: expect_column_values_to_be_between
    kwargs: {column: pct, min_value: 0, max_value: 101.5}
  - type: expect_column_values_to_be_unique
    kwargs:
      column: race_id
      row_condition: {type: comparison, column: {name: has_won}, operator: "==", parameter: true}
    meta: {may_match_no_rows: true}
