name: marts.house_effects
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: dem_share_effect}
  - type: expect_column_values_to_be_between
    kwargs: {column: dem_share_effect, min_value: -50, max_value: 50}
  - type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: hi95, column_B: lo95, or_equal: true}
