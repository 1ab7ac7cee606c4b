description: One row per race that FiveThirtyEight listed or that is due by law, past or future, with its date.
key: [source, cycle, line]
columns:
  source:
  line:
  race_id:
  cycle:
  office:
  state:
  district:
  stage:
  is_special:
  is_all_party: BOOLEAN | Whether this is a first round in which several candidates of one party can run.
  election_date: DATE | Election day as stated, or else the regular day; null for a runoff or recall with no date.
  publisher_race_id:
