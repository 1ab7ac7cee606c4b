description: >
  One row per race and candidate. Until a race is decided, these are its named nominees, or else those in its
  latest poll.
key: [race_id, place]
columns:
  race_id:
  place: INTEGER | 1 for the most votes in the first ranked round. Until the race is decided, the order in its latest poll.
  person_id: VARCHAR | The same for one person in every year, office and source; null where there is no name. It may change in a refresh, so do not store it.
  candidate: VARCHAR | The name as this race's source has it; null on the generic ballot.
  name_key: VARCHAR | The normalized name, in unaccented lower case, without suffixes or common nicknames, surname last.
  party: VARCHAR | democrat, republican or other.
  pct: DOUBLE | Share of valid votes, 0-100, over all ballot lines; null until the race is decided.
  votes: BIGINT | Votes over all ballot lines; null where only the share is known.
  has_won: BOOLEAN | Whether they won the seat or the electors, after any runoff or ranked count. Null where that is not known, and for the nation.
  source:
