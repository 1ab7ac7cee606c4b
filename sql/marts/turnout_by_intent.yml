description: One row per validated cycle and stated intent to vote. Known non-citizens are excluded.
key: [cycle, intent]
columns:
  cycle:
  intent: VARCHAR | already_voted, definitely (with those who plan to vote early), probably, undecided or no.
  is_weighted:
  respondents: INTEGER | Validated respondents who gave this answer.
  share_pct: DOUBLE | Their weighted share of the cycle's validated respondents, including any who gave no answer, 0-100.
  validated_turnout_pct: DOUBLE | Weighted share of these respondents with a validated vote, 0-100.
