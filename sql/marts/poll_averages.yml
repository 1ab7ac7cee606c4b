description: >-
  Where did the polls put a race on a given day? One row per polled race from 2006 and day of its election year, from
  the polls that had ended by that day, in points of margin. It is the forecast's own average. The days run to the
  election, or to the latest poll until there are results. An independent in the top two takes the missing party's side.
key: [race_id, day]
columns:
  race_id:
  day: DATE | The day. A row can change without a new poll of its race, since other races' polls show the trend.
  cycle:
  office:
  state:
  district:
  polls: INTEGER | The race's polls that had ended by then.
  average: DOUBLE | Average margin, allowing for recency, size, pollster, sponsor and the nationwide trend, in points.
  lo80: DOUBLE | Lower end of the 80% interval around the average for the eventual result, in points. It covers polling error and movement still to come.
  hi80: DOUBLE | Upper end of that interval, in points.
  lo95: DOUBLE | Lower end of the 95% interval, in points.
  hi95: DOUBLE | Upper end of the 95% interval, in points.
