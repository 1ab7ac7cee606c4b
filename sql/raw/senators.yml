description: One row per source and sitting senator, with their latest term.
key: [source, cycle, state, senate_class]
columns:
  source:
  line:
  cycle: INTEGER | The election that ends the Congress in which they served.
  state:
  senate_class: VARCHAR | I, II or III, which distinguishes a state's two seats.
  bioguide_id: VARCHAR | Their id in the Biographical Directory of Congress.
  senator: VARCHAR | Their name.
  name_key: VARCHAR | The normalized name, in unaccented lower case, surname last.
  party: VARCHAR | democrat, republican or other.
  caucus: VARCHAR | The party that an independent caucuses with, where the source says.
  term_start: DATE | The first day of the term.
  term_end: DATE | Its last day, which for an appointee may be that of a special election.
  is_appointed: BOOLEAN | Whether the source says that they were appointed to this term.
