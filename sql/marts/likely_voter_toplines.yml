description: One row per cycle and likely-voter method, with the topline that it gave before any outcome was seen. Cycles that await validation are here too.
key: [cycle, method]
columns:
  cycle:
  method: VARCHAR | The likely-voter method; marts.likely_voter_evaluation lists them.
  predictors: VARCHAR | The answers that the method used in this cycle, separated by commas.
  office: VARCHAR | The office that the margin is for. president in presidential years where asked, otherwise house; null where neither was asked.
  is_weighted:
  respondents: INTEGER | Respondents with a propensity.
  effective_n: DOUBLE | Kish's effective sample size for the margin.
  implied_turnout_pct: DOUBLE | Weighted mean propensity, 0-100.
  dem_pct: DOUBLE | The Democrat's share among likely voters, 0-100.
  rep_pct: DOUBLE | The Republican's share, likewise.
  margin: DOUBLE | Democrat minus Republican in points, under weight times propensity, among those who name a candidate or are undecided. Early voters are excluded.
  sampling_se: DOUBLE | Standard error of the margin from sampling alone, in points.
  model_sd: DOUBLE | Root mean square of the model's margin errors in earlier cycles, in points. For recommended only.
  margin_lo95: DOUBLE | Lower end of a 95% interval from sampling_se and model_sd together, in points. For recommended only.
  margin_hi95: DOUBLE | Upper end of that interval.
