name: core.races
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs: {column: office, value_set: [president, senate, governor, house, generic_ballot]}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: stage, value_set: [general, runoff]}
  - type: expect_column_values_to_match_regex
    kwargs: {column: state, regex: '^[A-Z]{2}$'}
  - type: expect_column_values_to_be_between
    kwargs: {column: dem_pct, min_value: 0, max_value: 101.5}
  - type: expect_column_values_to_be_between
    kwargs: {column: rep_pct, min_value: 0, max_value: 101.5}
  - type: expect_column_values_to_not_be_null
    kwargs:
      column: election_date
      row_condition:
        type: and
        conditions:
          - {type: comparison, column: {name: stage}, operator: "==", parameter: general}
          - {type: comparison, column: {name: is_special}, operator: "==", parameter: false}
    meta: {may_match_no_rows: true}
  - type: expect_column_values_to_be_null
    kwargs:
      column: margin
      row_condition:
        type: or
        conditions:
          - {type: comparison, column: {name: is_decided}, operator: "==", parameter: false}
          - {type: comparison, column: {name: matchup}, operator: "!=", parameter: dem_rep}
    meta: {may_match_no_rows: true}
  - type: expect_column_values_to_not_be_null
    kwargs:
      column: district
      row_condition: {type: comparison, column: {name: office}, operator: "==", parameter: house}
    meta: {may_match_no_rows: true}
