name: marts.likely_voter_scores
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: turnout_probability}
  - type: expect_column_values_to_be_between
    kwargs: {column: turnout_probability, min_value: 0, max_value: 1}
