name: study_results
expectations:
  - type: expect_column_values_to_be_unique
    kwargs: {column: race_id}
  # The study's polling file has these groups the wrong way round.
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs:
      column_A: dem_result_pct
      column_B: rep_result_pct
      or_equal: true
      ignore_row_if: either_value_is_missing
      row_condition: {type: comparison, column: {name: result_group}, operator: "==", parameter: strong_dem}
    meta: {may_match_no_rows: true}
