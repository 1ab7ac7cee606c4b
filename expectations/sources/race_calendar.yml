name: race_calendar
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: election_date, mostly: 0.95}
