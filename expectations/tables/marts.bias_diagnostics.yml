name: marts.bias_diagnostics
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs:
      column: max_rhat
      row_condition: {type: comparison, column: {name: is_converged}, operator: "==", parameter: true}
    meta: {may_match_no_rows: true}
  - type: expect_column_values_to_be_between
    kwargs:
      column: max_rhat
      max_value: 1.01
      row_condition: {type: comparison, column: {name: is_converged}, operator: "==", parameter: true}
    meta: {may_match_no_rows: true}
  - type: expect_column_values_to_be_between
    kwargs:
      column: min_ess_bulk
      min_value: 400
      row_condition: {type: comparison, column: {name: is_converged}, operator: "==", parameter: true}
    meta: {may_match_no_rows: true}
  - type: expect_column_values_to_be_between
    kwargs: {column: divergences, min_value: 0}
