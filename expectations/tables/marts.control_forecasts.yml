name: marts.control_forecasts
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: p_control, min_value: 0, max_value: 1}
  # A third of the Senate is up in every cycle.
  - type: expect_column_values_to_be_between
    kwargs: {column: seats_not_up, min_value: 0, max_value: 67}
    meta: {real_only: true}
