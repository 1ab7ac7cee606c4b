# The reader has checked each value; these catch a column that is there but empty.
name: respondents
expectations:
  - type: expect_column_values_to_not_be_null
    kwargs:
      column: state
      mostly: 0.5
      row_condition: {type: comparison, column: {name: layout}, operator: "!=", parameter: respondents}
    meta: {may_match_no_rows: true}
  - type: expect_column_values_to_not_be_null
    kwargs:
      column: intent
      mostly: 0.5
      row_condition: {type: comparison, column: {name: layout}, operator: "==", parameter: respondents}
    meta: {may_match_no_rows: true}
  - type: expect_column_values_to_be_between
    kwargs: {column: cycle, min_value: 1948, max_value: 2100}
