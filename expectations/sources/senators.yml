name: senators
expectations:
  # A few seats may be vacant.
  - type: expect_table_row_count_to_be_between
    kwargs: {min_value: 95, max_value: 100}
