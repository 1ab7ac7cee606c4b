description: One row per statewide or polled race whose election day has passed and whose result is still expected.
view: true
columns:
  race_id:
  cycle:
  office:
  state:
  district:
  stage:
  is_special:
  election_date:
  dem_candidate: VARCHAR | The Democrat among the nominees, or else in the latest-polled match-up.
  rep_candidate: VARCHAR | The Republican in it.
  ind_candidate: VARCHAR | The candidate of neither party, where one is in its top two.
  is_being_counted: BOOLEAN | Whether a feed lists the race and the election is at most 30 days past, so that no result needs to be entered yet.
