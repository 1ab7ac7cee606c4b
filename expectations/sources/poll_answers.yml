# The bounds are wide, since a live feed is down to a few polls once it drops a finished cycle.
name: poll_answers
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: mid_date}
  - type: expect_column_values_to_be_between
    kwargs: {column: cycle, min_value: 1936, max_value: 2100}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: sample_size, mostly: 0.5}
    meta: {real_only: true}
  # Fails if the parties are relabelled, or the shares become fractions or counts.
  - type: expect_column_mean_to_be_between
    kwargs:
      column: pct
      min_value: 25
      max_value: 60
      row_condition: {type: comparison, column: {name: party}, operator: "IN", parameter: [democrat, republican]}
    meta: {real_only: true}
  - type: expect_column_values_to_be_in_set
    kwargs:
      column: party
      value_set: [democrat, republican]
      mostly: 0.5
      row_condition: {type: comparison, column: {name: answer}, operator: "==", parameter: candidate}
    meta: {real_only: true}
