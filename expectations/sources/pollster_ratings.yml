name: pollster_ratings
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: rated_name}
  # Fails if the column's meaning is reversed, which would take most polls out of the averages.
  - type: expect_column_values_to_be_in_set
    kwargs: {column: is_banned, value_set: [false], mostly: 0.9}
