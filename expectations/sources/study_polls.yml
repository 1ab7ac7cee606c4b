name: study_polls
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: days_to_election, min_value: 0, max_value: 35}
  - type: expect_column_values_to_be_between
    kwargs: {column: sample_size, min_value: 1, max_value: 1000000}
