description: One row per test cycle, likely-voter method and training scope, averaging marts.likely_voter_states with each state counted once.
key: [cycle, method, training]
view: true
columns:
  cycle:
  method: VARCHAR | The likely-voter method; marts.likely_voter_evaluation lists them.
  training: VARCHAR | national for the national model or cutoff applied to the state; state for a model trained on the state's own history, as in the paper (presidential cycles, 100 earlier respondents or more).
  states: BIGINT | How many of the 50 states and DC have a row.
  mean_bias: DOUBLE | Mean of dem_bias, in points.
  mean_abs_error: DOUBLE | Mean of its absolute value, in points.
