name: core.polls
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: pollster}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: mid_date}
  - type: expect_column_values_to_be_between
    kwargs: {column: margin, min_value: -100, max_value: 100}
  - type: expect_column_values_to_be_between
    kwargs: {column: undecided_pct, min_value: 0, max_value: 100}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: population, value_set: [lv, v, rv, a]}
  - type: expect_column_values_to_not_be_null
    kwargs:
      column: undecided_basis
      row_condition: {type: nullity, column: {name: undecided_pct}, is_null: false}
    meta: {may_match_no_rows: true}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: end_date, column_B: mid_date, or_equal: true, ignore_row_if: either_value_is_missing}
  - type: expect_column_values_to_be_between
    kwargs: {column: sample_size, min_value: 1, max_value: 100000000}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: is_late}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: is_in_averages}
  - type: expect_column_values_to_be_in_set
    kwargs:
      column: mode
      value_set: [live_phone, automated_phone, online, probability_panel, text, mixed, other]
