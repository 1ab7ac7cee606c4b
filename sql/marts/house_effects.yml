description: >-
  Which house effects does the poll-bias model find? One row per fit and pollster with 8 polls or more: how its polls
  lean against those of occasional pollsters in the same races, over all cycles, in points of two-party share, as in the
  papers. The margin moves twice as far. A lean is not an error, since the others can be wrong together. For a
  pollster's lean today, use marts.pollster_ratings.
key: [fit, pollster]
columns:
  fit:
  pollster: VARCHAR | The pollster; in a paper's fits, as its authors name it.
  polls: INTEGER | The pollster's polls in the fit.
  dem_share_effect: DOUBLE | Posterior mean lean towards the Democrat in a tied race, in points of two-party share. Double it for the margin.
  sd: DOUBLE | Posterior standard deviation, in the same points.
  lo95: DOUBLE | Lower end of the central 95% posterior interval, in the same points.
  hi95: DOUBLE | Upper end of that interval.
