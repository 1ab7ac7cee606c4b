name: marts.likely_voter_calibration
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: mean_propensity, min_value: 0, max_value: 1}
  - type: expect_column_values_to_be_between
    kwargs: {column: validated_share, min_value: 0, max_value: 1}
