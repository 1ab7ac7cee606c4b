description: >-
  How far off were the polls of this race? One row per decided race between a Democrat and a Republican with a poll in
  its last 21 days: the plain average of those polls beside the result, in points of margin.
view: true
key: [race_id]
columns:
  race_id:
  cycle:
  office:
  state:
  district:
  stage:
  is_statewide_general: BOOLEAN | Whether it counts in marts.poll_accuracy, which excludes the nation, districts, runoffs and all-party first rounds.
  dem_candidate: VARCHAR | The Democrat.
  rep_candidate: VARCHAR | The Republican.
  polls: INTEGER | Polls in the average.
  poll_margin: DOUBLE | Their unweighted mean margin, in points.
  actual_margin: DOUBLE | The result, in points.
  error: DOUBLE | poll_margin minus actual_margin, in points. Positive means that the Democrat was overstated.
  is_provisional:
