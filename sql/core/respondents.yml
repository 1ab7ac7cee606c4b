description: One row per cycle and survey respondent. Null means unknown or not asked.
key: [cycle, respondent_id]
columns:
  cycle:
  respondent_id: VARCHAR | The survey's own id, or row-N where it has none. Ids repeat across cycles.
  state:
  weight: DOUBLE | Survey weight, zero or more. Null throughout a cycle that has none, whose results are unweighted.
  voted: BOOLEAN | Turnout validated against the voter file. Null where not validated, which is not false, as in Virginia in 2008 and 2010.
  intent: VARCHAR | Stated intent to vote. already_voted, definitely, plan_early, probably, undecided or no.
  registered: VARCHAR | Says they are registered. yes, no or not_sure.
  voted_last: VARCHAR | Says they voted in the last presidential election (in 2008, in that year's primary or caucus). yes, no or not_sure.
  citizen: VARCHAR | Says they are a citizen. yes, no or not_sure.
  interest: VARCHAR | How often they follow public affairs. most, some, now_and_then, hardly or not_sure.
  age: INTEGER | Years; the midpoint where only a band is known.
  age_band: VARCHAR | The band, such as 30-44 or 65+; null where exact years are known.
  gender: VARCHAR | man, woman or other.
  race: VARCHAR | white, black, hispanic, asian, native_american, middle_eastern, mixed or other.
  education: VARCHAR | no_high_school, high_school, some_college, two_year, four_year or postgraduate.
  income: VARCHAR | Family income in dollars of the day. under_40k, 40k_to_100k, over_100k or refused.
  party_id: VARCHAR | strong_, weak_ or lean_ and democrat or republican; independent; not_sure; plain democrat or republican where strength was not asked.
  president_choice: VARCHAR | Preference before the election, or early vote. democrat, republican, other, undecided or will_not_vote.
  house_choice: VARCHAR | The same for the House.
  source:
