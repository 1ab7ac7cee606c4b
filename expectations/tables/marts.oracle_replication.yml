name: marts.oracle_replication
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: published_gain}
  - type: expect_column_values_to_be_between
    kwargs: {column: gain, min_value: -5, max_value: 5}
