description: One row per test cycle, likely-voter method, training scope and state in which both margins exist.
key: [cycle, method, training, state]
columns:
  cycle:
  method: VARCHAR | The likely-voter method; marts.likely_voter_evaluation lists them.
  training: VARCHAR | national for the national model or cutoff applied to the state; state for a model trained on the state's own history, as in the paper (presidential cycles, 100 earlier respondents or more).
  state:
  respondents: INTEGER | Validated respondents in the state.
  implied_turnout_pct: DOUBLE | Weighted mean propensity, 0-100.
  validated_turnout_pct: DOUBLE | Weighted share of these respondents with a validated vote, 0-100.
  margin: DOUBLE | Democrat minus Republican in points, under weight times propensity, among those who name a candidate or are undecided. Early voters are excluded.
  validated_margin: DOUBLE | The same margin among the validated voters of the same sample. It is not the election result.
  dem_bias: DOUBLE | margin minus validated_margin, in points. Positive means that the method overstated the Democrat.
  brier: DOUBLE | Mean squared difference between propensity and validated vote, unweighted, 0-1. Lower is better.
