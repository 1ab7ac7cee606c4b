description: One row per cycle and respondent from 2012 on, with the recommended model's out-of-time turnout probability. Known non-citizens have no row.
key: [cycle, respondent_id]
columns:
  cycle:
  respondent_id: VARCHAR | With cycle, joins to core.respondents.
  method: VARCHAR | Always recommended.
  turnout_probability: DOUBLE | Chance of a validated vote, 0-1.
