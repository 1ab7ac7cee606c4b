description: One row per presidential cycle and unit that awards electoral votes, which is a state, DC, or a district of Maine or Nebraska.
key: [cycle, state, district]
columns:
  cycle:
  state:
  district:
  electors: INTEGER | Electoral votes that go to the unit's winner.
