name: marts.turnout_by_age_and_intent
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs: {column: intent, value_set: [already_voted, definitely, probably, undecided, "no"]}
  - type: expect_column_values_to_be_between
    kwargs: {column: validated_turnout_pct, min_value: 0, max_value: 100}
