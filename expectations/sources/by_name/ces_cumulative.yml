# Row counts are exact. The share who voted may differ by 6% from the known one, as a new release of 2016 moved
# it by 5%. It is of those who were validated, so a year that the reader left blank does not fail the others.
name: ces_cumulative
expectations:
  - type: expect_table_row_count_to_equal
    kwargs:
      value: 32800
      row_condition: &in_2008 {type: comparison, column: {name: cycle}, operator: "==", parameter: 2008}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [true], mostly: 0.63, row_condition: *in_2008}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [false], mostly: 0.28, row_condition: *in_2008}
  - type: expect_table_row_count_to_equal
    kwargs:
      value: 55400
      row_condition: &in_2010 {type: comparison, column: {name: cycle}, operator: "==", parameter: 2010}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [true], mostly: 0.57, row_condition: *in_2010}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [false], mostly: 0.35, row_condition: *in_2010}
  - type: expect_table_row_count_to_equal
    kwargs:
      value: 54535
      row_condition: &in_2012 {type: comparison, column: {name: cycle}, operator: "==", parameter: 2012}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [true], mostly: 0.62, row_condition: *in_2012}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [false], mostly: 0.29, row_condition: *in_2012}
  - type: expect_table_row_count_to_equal
    kwargs:
      value: 56200
      row_condition: &in_2014 {type: comparison, column: {name: cycle}, operator: "==", parameter: 2014}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [true], mostly: 0.42, row_condition: *in_2014}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [false], mostly: 0.52, row_condition: *in_2014}
  - type: expect_table_row_count_to_equal
    kwargs:
      value: 64600
      row_condition: &in_2016 {type: comparison, column: {name: cycle}, operator: "==", parameter: 2016}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [true], mostly: 0.52, row_condition: *in_2016}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [false], mostly: 0.41, row_condition: *in_2016}
  - type: expect_table_row_count_to_equal
    kwargs:
      value: 60000
      row_condition: &in_2018 {type: comparison, column: {name: cycle}, operator: "==", parameter: 2018}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [true], mostly: 0.52, row_condition: *in_2018}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [false], mostly: 0.4, row_condition: *in_2018}
  - type: expect_table_row_count_to_equal
    kwargs:
      value: 61000
      row_condition: &in_2020 {type: comparison, column: {name: cycle}, operator: "==", parameter: 2020}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [true], mostly: 0.6, row_condition: *in_2020}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [false], mostly: 0.31, row_condition: *in_2020}
  - type: expect_table_row_count_to_equal
    kwargs:
      value: 60000
      row_condition: &in_2022 {type: comparison, column: {name: cycle}, operator: "==", parameter: 2022}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [true], mostly: 0.52, row_condition: *in_2022}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [false], mostly: 0.4, row_condition: *in_2022}
  - type: expect_table_row_count_to_equal
    kwargs:
      value: 60000
      row_condition: &in_2024 {type: comparison, column: {name: cycle}, operator: "==", parameter: 2024}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [true], mostly: 0.57, row_condition: *in_2024}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: voted, value_set: [false], mostly: 0.35, row_condition: *in_2024}
  # One year's answers may be missing, but not most years'.
  - type: expect_column_values_to_not_be_null
    kwargs: {column: voted, mostly: 0.7}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: intent, mostly: 0.6}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: weight, mostly: 0.8}
