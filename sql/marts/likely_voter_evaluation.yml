description: One row per validated test cycle and likely-voter method, trained on earlier cycles only. marts.likely_voter_absences says why a row is missing.
key: [cycle, method]
columns:
  cycle:
  method: VARCHAR | recommended; the paper's forest_pg, forest_pgad, logit_pg and logit_pgad; or a cutoff, which is all_adults, registered, intent_definitely, intent_probably, intent_undecided or perry_gallup_1 to perry_gallup_6.
  predictors: VARCHAR | The answers that the method used in this cycle, separated by commas.
  office: VARCHAR | The office that the margin is for. president in presidential years where asked, otherwise house; null where neither was asked.
  is_weighted:
  respondents: INTEGER | Validated respondents that the method was evaluated on. Fewer for a cutoff whose items were asked of only part of the sample.
  training_respondents: INTEGER | Respondents of earlier cycles that it was trained on; 0 for a cutoff.
  implied_turnout_pct: DOUBLE | Weighted mean propensity, 0-100.
  validated_turnout_pct: DOUBLE | Weighted share of these respondents with a validated vote, 0-100.
  benchmark_turnout_pct: DOUBLE | The nation's turnout among eligible voters, 0-100. Survey respondents vote more.
  margin: DOUBLE | Democrat minus Republican in points, under weight times propensity, among those who name a candidate or are undecided. Early voters are excluded.
  validated_margin: DOUBLE | The same margin among the validated voters of the same sample. It is not the election result.
  dem_bias: DOUBLE | margin minus validated_margin, in points. Positive means that the method overstated the Democrat.
  accuracy_a: DOUBLE | Martin, Traugott and Kennedy's A, ln((r/d) / (R/D)), estimate over validated voters. It keeps their sign, so negative favours Democrats.
  brier: DOUBLE | Mean squared difference between propensity and validated vote, unweighted, 0-1. Lower is better.
  auc: DOUBLE | Chance that a voter has a higher propensity than a non-voter, unweighted, 0-1.
  log_loss: DOUBLE | Mean negative log of the probability of the observed outcome, clipped at 0.001. Null for a cutoff.
  calibration_error: DOUBLE | Mean absolute gap between propensity and turnout over ten equal-width bins, weighted by bin size, 0-1.
