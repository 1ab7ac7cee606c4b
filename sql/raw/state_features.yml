description: One row per source, state and feature.
key: [source, state, feature]
columns:
  source:
  line:
  state:
  name: VARCHAR | The state's name.
  region: VARCHAR | Census region, which is Northeast, Midwest, South or West.
  division: VARCHAR | Census division, one of nine.
  feature: VARCHAR | The column of core.states that the value fills.
  value: DOUBLE | In that column's unit.
