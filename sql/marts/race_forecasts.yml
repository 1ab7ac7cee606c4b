description: >-
  One row per race for president, Senate or governor from 2006, decided or not, polled or not. The forecast from
  all polls before election day and the results of earlier cycles. Where an independent is one of the top two,
  they take the missing party's side of the margin; where one party is sure to win, there is no margin.
key: [race_id]
columns:
  race_id:
  cycle:
  office:
  state:
  district:
  matchup: VARCHAR | As in core.races; dem_rep where the candidates are unknown.
  dem_candidate: VARCHAR | The Democrat whom the forecast assumes. Before the nominees are known, the one in the latest poll or else the incumbent.
  rep_candidate: VARCHAR | The Republican, likewise.
  ind_candidate: VARCHAR | The independent, where one is in the top two.
  assumed_incumbent: VARCHAR | democrat or republican, where that party has no known candidate and its incumbent senator or governor is assumed to run; otherwise null.
  polls: INTEGER | Polls used. With none, the forecast is based on past results and on the polls of other races.
  poll_average: DOUBLE | Average margin, allowing for recency, size, pollster and sponsor, in points.
  predicted_margin: DOUBLE | Median of the forecast margin in this round of voting, in points.
  lo80: DOUBLE | Lower end of the 80% interval for the margin, in points.
  hi80: DOUBLE | Upper end of the 80% interval, in points.
  lo95: DOUBLE | Lower end of the 95% interval, in points.
  hi95: DOUBLE | Upper end of the 95% interval, in points.
  p_dem: DOUBLE | Chance that a Democrat wins the seat or the electors, after any runoff, 0-1.
  p_rep: DOUBLE | Chance that a Republican does, 0-1.
  p_ind: DOUBLE | Chance that an independent does, 0-1.
  p_tipping_point: DOUBLE | Chance that this race gives the presidency or the Senate to its winner, counting from their widest win down, 0-1. Null where marts.control_forecasts has no row.
  missing_inputs: VARCHAR | What the forecast of this cycle and office lacks, and what it assumes or withholds instead; null if nothing is missing.
