description: >-
  One row per top-two candidate and source whose polls of that race never name them, so that all of those polls are
  rejected. Either the candidate was not polled, or a name is misspelled.
key: [race_id, candidate, poll_source]
columns:
  race_id:
  candidate: VARCHAR | The candidate, as in core.races.
  candidate_source: VARCHAR | The source that named the candidate.
  poll_source: VARCHAR | The source of the polls.
  polls: INTEGER | Number of that source's polls of the race that are rejected.
  other_names: VARCHAR | The names in those polls that match no candidate of the race.
  involves_added_source: BOOLEAN | Whether a user added either source.
