description: >-
  How far off was the polling average in a typical state? One row per cycle and office: the error of the plain average
  of the last 21 days' polls, in points of margin, over decided statewide general elections between a Democrat and a
  Republican. Each race counts once. Runoffs and all-party first rounds are excluded. For single polls and other kinds
  of race, see marts.scorecard.
key: [cycle, office]
columns:
  cycle:
  office:
  races: INTEGER | Races with at least one such poll.
  polls: INTEGER | Polls in those averages.
  mean_error: DOUBLE | Mean over races of the average margin minus the result, in points. Positive overstates the Democrat.
  mean_absolute_error: DOUBLE | Mean absolute value of that error, in points.
  rmse: DOUBLE | Root mean square of that error, in points.
  is_provisional:
