description: One row per source, presidential cycle and state.
key: [source, cycle, state]
columns:
  source:
  line:
  cycle:
  state:
  electors: INTEGER | The whole state's electoral votes.
