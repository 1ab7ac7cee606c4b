description: One row per validated cycle, age group and stated intent to vote. Known non-citizens are excluded.
key: [cycle, age_group, intent]
columns:
  cycle:
  age_group: VARCHAR | 18-29, 30-44, 45-64 or 65+. A survey's own bands are assigned by their midpoints.
  intent: VARCHAR | already_voted, definitely (with those who plan to vote early), probably, undecided or no.
  is_weighted:
  respondents: INTEGER | Validated respondents who gave this answer.
  share_pct: DOUBLE | Their weighted share of the age group, 0-100.
  validated_turnout_pct: DOUBLE | Weighted share of these respondents with a validated vote, 0-100.
