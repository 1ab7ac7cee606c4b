description: One row per poll question and answer, from every layout of polls.
key: [source, cycle, line, position]
columns:
  source:
  line:
  race_id: VARCHAR | The race as this file alone describes it. publisher_race_id may assign the poll to a different race in core.races.
  cycle:
  office:
  state:
  district:
  stage:
  is_special:
  is_all_party: BOOLEAN | Whether this is a first round in which several candidates of one party can run.
  election_date: DATE | Election day as stated, or else the regular day; null for a runoff or recall with no date.
  publisher_race_id:
  position: INTEGER | Index of the answer within its line, from 1.
  archive: VARCHAR | The archive whose ids the poll has. 538, nyt, huffpost, bon, or typed where it has none.
  is_final_selection: BOOLEAN | True in raw-polls.csv, FiveThirtyEight's own choice among the versions of each late poll.
  is_averaged: BOOLEAN | True where raw-polls.csv gives the mean of several versions of a poll.
  publisher_poll_id: VARCHAR | The archive's id of the poll.
  question_id: VARCHAR | The archive's id of the question, or else its first line.
  pollster: VARCHAR | The pollster as the file names it, without footnote marks or a party in brackets.
  pollster_rating_id: VARCHAR | FiveThirtyEight's id of the pollster, which does not change when it is renamed.
  rated_name: VARCHAR | The name for pollster_rating_id when the file was published.
  partisan: VARCHAR | democrat or republican where a party or campaign paid for the poll.
  sponsors:
  is_internal:
  mode:
  methodology:
  url:
  start_date: DATE | First field day.
  mid_date: DATE | Median field day.
  end_date: DATE | Last field day.
  sample_size: INTEGER | Respondents; null where unknown, or where the publisher imputed one.
  population: VARCHAR | lv, v, rv or a.
  is_tracking: BOOLEAN | Whether the poll is one release of a rolling sample.
  is_reallocated: BOOLEAN | Whether the shares are of a later round of a ranked-choice count.
  lists_all_candidates: BOOLEAN | Whether the file includes third candidates, so that 100 minus the listed shares is undecided.
  answer: VARCHAR | candidate, undecided, or other (someone else, would not vote).
  candidate: VARCHAR | The name as written; null on the generic ballot, and where the file gives only the party.
  name_key: VARCHAR | The normalized name, in unaccented lower case, without suffixes, surname last, for matching between sources.
  candidate_id: VARCHAR | The publisher's id of the candidate.
  party: VARCHAR | democrat, republican or other, after corrections.
  pct: DOUBLE | Share that gave this answer, 0-100.
