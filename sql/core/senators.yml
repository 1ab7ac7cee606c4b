description: One row per cycle from 2012 and seat in the Senate, with the incumbent before that election. A vacant seat has no row.
key: [cycle, state, senate_class]
columns:
  cycle:
  state:
  senate_class: VARCHAR | I, II or III, which distinguishes a state's two seats.
  senator: VARCHAR | Their name.
  person_id: VARCHAR | As in core.candidates, if they won this term in an election that the warehouse has or, without has_election_history, are a nominee in this cycle; null for an appointee.
  has_election_history: BOOLEAN | Whether the warehouse has results of the three federal elections before this cycle, in which its senators were elected. A backfill may have loaded only some.
  party: VARCHAR | democrat, republican or other.
  caucus: VARCHAR | democrat or republican, whichever they caucus with; null if neither is known.
  term_start: DATE | The first day of their term.
  term_end: DATE | Its last day, which for an appointee may be that of a special election.
  source:
