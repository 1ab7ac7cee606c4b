name: core.senators
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs: {column: caucus, value_set: [democrat, republican]}
  - type: expect_column_values_to_not_be_null
    kwargs:
      column: person_id
      mostly: 0.9
      row_condition: {type: comparison, column: {name: has_election_history}, operator: "==", parameter: true}
    meta: {real_only: true, may_match_no_rows: true}
