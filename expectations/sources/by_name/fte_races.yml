name: fte_races
expectations:
  - type: expect_table_row_count_to_equal
    kwargs: {value: 13942}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: publisher_race_id}
