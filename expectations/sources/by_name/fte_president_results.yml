name: fte_president_results
expectations:
  - type: expect_table_row_count_to_equal
    kwargs: {value: 3558}
  # The sum of Harris's two ballot lines in New York.
  - type: expect_column_sum_to_be_between
    kwargs:
      column: votes
      min_value: 4619195
      max_value: 4619195
      row_condition:
        type: and
        conditions:
          - {type: comparison, column: {name: race_id}, operator: "==", parameter: 2024-president-NY}
          - {type: comparison, column: {name: name_key}, operator: "==", parameter: kamala harris}
