name: marts.correlation_backtest
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: error_before, min_value: -200, max_value: 200}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: error_after}
  - type: expect_column_values_to_be_between
    kwargs:
      column: gain
      min_value: 0
      max_value: 0
      row_condition: {type: comparison, column: {name: method}, operator: "==", parameter: none}
    meta: {may_match_no_rows: true}
