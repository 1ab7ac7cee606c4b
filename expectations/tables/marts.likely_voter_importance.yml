name: marts.likely_voter_importance
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: accuracy_fall, min_value: -100, max_value: 100}
