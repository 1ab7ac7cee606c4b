description: >-
  One row per cycle, method and ordered pair of states. The correlation between the polling errors of two
  close, typically polled races for one office, as fitted on earlier cycles.
key: [cycle, method, state, other_state]
columns:
  cycle:
  method: VARCHAR | oracle, uniform_swing, demographic, geographic, historical or combined.
  state:
  other_state: VARCHAR | Postal code of the second state.
  correlation: DOUBLE | From -1 to 1; 1 where the states are the same.
