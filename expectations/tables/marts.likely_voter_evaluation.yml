name: marts.likely_voter_evaluation
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: brier}
  - type: expect_column_values_to_be_between
    kwargs: {column: brier, min_value: 0, max_value: 1}
  - type: expect_column_values_to_be_between
    kwargs: {column: auc, min_value: 0, max_value: 1}
  - type: expect_column_values_to_be_between
    kwargs: {column: calibration_error, min_value: 0, max_value: 1}
  - type: expect_column_values_to_be_between
    kwargs: {column: implied_turnout_pct, min_value: 0, max_value: 100}
  - type: expect_column_values_to_be_between
    kwargs: {column: dem_bias, min_value: -200, max_value: 200}
