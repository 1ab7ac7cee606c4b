description: One row per source, cycle and respondent, decoded to the respondent format.
key: [source, cycle, respondent_id]
columns:
  source:
  line:
  layout: VARCHAR | respondents, ces_cumulative or ces_yearly.
  cycle:
  respondent_id: &text VARCHAR | As in core.respondents.
  state:
  weight: DOUBLE | As in core.respondents.
  voted: BOOLEAN | As in core.respondents.
  intent: *text
  registered: *text
  voted_last: *text
  citizen: *text
  interest: *text
  age: INTEGER | As in core.respondents.
  age_band: *text
  gender: *text
  race: *text
  education: *text
  income: *text
  party_id: *text
  president_choice: *text
  house_choice: *text
