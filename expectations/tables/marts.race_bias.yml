name: marts.race_bias
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: dem_share_bias}
  - type: expect_column_values_to_be_between
    kwargs: {column: dem_share_bias, min_value: -100, max_value: 100}
  - type: expect_column_values_to_be_between
    kwargs: {column: dem_share_bias_sd, min_value: 0, max_value: 50}
  - type: expect_column_values_to_be_between
    kwargs: {column: excess_variance, min_value: 0}
  - type: expect_column_values_to_be_between
    kwargs: {column: polls, min_value: 1}
