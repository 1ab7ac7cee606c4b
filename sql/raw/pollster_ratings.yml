description: One row per pollster in a release of FiveThirtyEight's pollster ratings.
key: [source, line]
columns:
  source:
  line:
  release_year: INTEGER | The year of publication.
  pollster_rating_id: VARCHAR | FiveThirtyEight's id of the pollster; null before 2020.
  rated_name: VARCHAR | The pollster as the release names it.
  polls: INTEGER | Polls that the rating is based on, primaries included.
  grade: VARCHAR | From A+ to F. Two letters, such as B/C, mark a short record.
  is_banned: BOOLEAN | Whether the release bans the pollster, for example on suspicion of fabricating polls.
  predictive_plus_minus: DOUBLE | How much larger than an average pollster's its errors were expected to be, in points of margin.
  bias: DOUBLE | Mean of its polls minus the results, in points of margin. Null in 2016.
  mean_reverted_bias: DOUBLE | That bias, shrunk towards zero by the length of the record.
  house_effect: DOUBLE | Mean of its polls minus other pollsters' polls of the same races, in points of margin. Null in 2016.
