description: One row per figure that Rentsch, Schaffner and Gross publish for a cycle in the warehouse, with the warehouse's own value.
key: [cycle, method, quantity]
columns:
  cycle:
  method: VARCHAR | The likely-voter method.
  quantity: VARCHAR | implied_turnout_pct, dem_bias, accuracy_a, state_mean_bias, state_mean_abs_error, or within_3_pct in polls of 1,000. Units are those of the corresponding marts.
  published: DOUBLE | The paper's figure.
  ours: DOUBLE | The warehouse's figure; null where its data do not allow the method.
  difference: DOUBLE | ours minus published.
  reason: VARCHAR | What is known to differ between the two calculations.
