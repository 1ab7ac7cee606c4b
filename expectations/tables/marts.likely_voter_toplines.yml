name: marts.likely_voter_toplines
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: implied_turnout_pct, min_value: 0, max_value: 100}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs:
      column_A: margin_hi95
      column_B: margin_lo95
      or_equal: true
      row_condition: {type: nullity, column: {name: margin_lo95}, is_null: false}
    meta: {may_match_no_rows: true}
