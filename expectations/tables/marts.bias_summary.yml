name: marts.bias_summary
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: mean}
  - type: expect_column_values_to_be_between
    kwargs:
      column: mean
      min_value: -100
      max_value: 100
      row_condition: {type: comparison, column: {name: quantity}, operator: "IN", parameter: [dem_share_bias, dem_share_undecided_bias, dem_share_house_bias, dem_share_other_bias]}
    meta: {may_match_no_rows: true}
  - type: expect_column_values_to_be_between
    kwargs:
      column: mean
      min_value: 0
      max_value: 100
      row_condition: {type: comparison, column: {name: quantity}, operator: "IN", parameter: [abs_bias, abs_election_day_bias, abs_house_bias, abs_undecided_bias, poll_sd]}
    meta: {may_match_no_rows: true}
  - type: expect_column_values_to_be_between
    kwargs: {column: sd, min_value: 0}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: hi95, column_B: lo95, or_equal: true}
