name: marts.outcome_distribution
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: probability, min_value: 0, max_value: 1}
  - type: expect_column_values_to_be_between
    kwargs: {column: total, min_value: 0}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: party, value_set: [democrat, republican, independent]}
