name: marts.likely_voter_replication
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: reason}
