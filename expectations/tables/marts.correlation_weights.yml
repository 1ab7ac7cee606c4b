name: marts.correlation_weights
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: variance_pct}
  - type: expect_column_values_to_be_between
    kwargs: {column: variance_pct, min_value: 0, max_value: 100}
