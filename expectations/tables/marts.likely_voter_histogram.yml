name: marts.likely_voter_histogram
expectations:
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: respondents, column_B: voters, or_equal: true}
