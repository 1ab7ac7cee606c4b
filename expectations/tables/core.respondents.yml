name: core.respondents
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs: {column: cycle}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: respondent_id}
  - type: expect_column_values_to_be_between
    kwargs: {column: weight, min_value: 0}
  - type: expect_column_values_to_be_between
    kwargs: {column: age, min_value: 16, max_value: 120}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: intent, value_set: [already_voted, definitely, plan_early, probably, undecided, "no"]}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: house_choice, value_set: [democrat, republican, other, undecided, will_not_vote]}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: president_choice, value_set: [democrat, republican, other, undecided, will_not_vote]}
