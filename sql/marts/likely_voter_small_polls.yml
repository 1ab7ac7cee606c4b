description: One row per test cycle, likely-voter method and poll size, summarising 1,000 polls drawn without replacement from the cycle's validated respondents.
key: [cycle, method, sample_size]
columns:
  cycle:
  method: VARCHAR | The likely-voter method; marts.likely_voter_evaluation lists them.
  sample_size: INTEGER | Adults in each poll, before any likely-voter weight. 500, 800, 1000 or 1200.
  draws: INTEGER | Polls that had a margin.
  validated_margin: DOUBLE | The margin among all of the cycle's validated voters, in points, which each poll is compared with.
  mean_margin: DOUBLE | Mean of the polls' margins, in points.
  margin_sd: DOUBLE | Their standard deviation, in points.
  margin_p05: DOUBLE | Their 5th percentile, in points.
  margin_p95: DOUBLE | Their 95th percentile, in points.
  mean_abs_error: DOUBLE | Their mean distance from validated_margin, in points.
  within_3_pct: DOUBLE | Share of polls within 3 points of validated_margin, 0-100.
