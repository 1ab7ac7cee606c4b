description: One row per race of a published study whose results are in a separate file.
key: [source, cycle, line]
columns:
  source:
  line:
  study:
  race_id:
  cycle:
  dem_result_pct: DOUBLE | The Democrat's result, 0-100, of all votes for bon and of two-party votes for shirani_mehr.
  rep_result_pct: DOUBLE | The Republican's result, likewise.
  result_group: VARCHAR | strong_dem or strong_rep where that party won by more than 6 points, and otherwise close. Only for bon.
