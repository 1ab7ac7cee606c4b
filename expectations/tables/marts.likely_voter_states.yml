name: marts.likely_voter_states
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs: {column: training, value_set: [national, state]}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: dem_bias}
