description: One row per race, candidate and ballot line, in the first ranked round, without blank and void ballots.
key: [source, cycle, line, party]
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
  candidate: VARCHAR | The name as written; null on the generic ballot, and where the file gives only the party.
  name_key: VARCHAR | The normalized name, in unaccented lower case, without suffixes, surname last, for matching between sources.
  candidate_id: VARCHAR | The publisher's id of the candidate.
  party: VARCHAR | democrat, republican or other, after corrections.
  is_candidate: BOOLEAN | False for a total of write-ins or other candidates.
  is_decided: BOOLEAN | Whether this file gives the race's result. If not, its rows name the nominees.
  votes: BIGINT | Votes on this ballot line.
  pct: DOUBLE | Share of valid votes, 0-100; null where it is computed from the votes.
  total_votes: BIGINT | The race's valid votes, where the rows have only shares.
  layout: VARCHAR | fte, mit, civicapi, bon, corrections or typed.
  person_id: VARCHAR | FiveThirtyEight's id of the person, which is the same in all their races.
  is_winner: BOOLEAN | Whether the file says that the candidate won this round; null where it does not say.
  needs_majority: BOOLEAN | Whether a leader without over half of the votes faces a runoff or a ranked count.
  districts: INTEGER | How many districts the state has, where the race is in one of them.
  is_later_round: BOOLEAN | Whether the file has only the last round of a ranked count, and not the first.
  is_provisional: BOOLEAN | Whether the count is unofficial; null where the file does not say.
  updated_on: DATE | When the publisher last changed the count, where the file says.
  fetched_on: DATE | When the file was fetched, where the file says.
