description: One row per source, cycle and state.
key: [source, cycle, state]
columns:
  source:
  line:
  cycle:
  state:
  vep_turnout_pct: DOUBLE | As in core.turnout.
  basis: VARCHAR | As in core.turnout.
  eligible_voters: BIGINT | As in core.turnout.
