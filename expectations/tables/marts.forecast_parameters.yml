name: marts.forecast_parameters
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: value}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: kind, value_set: [variance, coefficient]}
  - type: expect_column_values_to_be_between
    kwargs:
      column: value
      min_value: 0
      row_condition: {type: comparison, column: {name: kind}, operator: "!=", parameter: coefficient}
    meta: {may_match_no_rows: true}
