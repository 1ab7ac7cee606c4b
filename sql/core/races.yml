description: One row per race, polled or not, decided or not.
key: [race_id]
computed: [is_statewide_general_stage, dem_side_pct, rep_side_pct, side_margin, dem_side_candidate, rep_side_candidate]
columns:
  race_id:
  cycle:
  office:
  state:
  district:
  stage:
  is_special:
  is_statewide: BOOLEAN | Whether this is one whole state's race for president, Senate or governor. A House seat is not, even at large.
  is_all_party: BOOLEAN | Whether this is a first round with no party primaries before it, as in Louisiana, where several candidates may split a party's vote.
  election_date:
  is_decided: BOOLEAN | Whether the race has been called, with votes that are plausible for the turnout.
  is_provisional:
  is_settled: BOOLEAN | Whether the result is certified, or is a count from 30 days or more after the election. Models train only on settled results.
  matchup: VARCHAR | The parties of the top two, in the result or else in the polls. dem_rep, ind_rep, dem_ind, dem_dem, rep_rep, ind_ind, dem_only or rep_only; null where unknown.
  dem_candidate: VARCHAR | The leading Democrat.
  rep_candidate: VARCHAR | The leading Republican.
  ind_candidate: VARCHAR | The leading candidate of neither party, where one is in the top two.
  dem_pct: DOUBLE | The leading Democrat's share of valid votes, 0-100, over all ballot lines, in the first ranked round.
  rep_pct: DOUBLE | The leading Republican's share, likewise.
  ind_pct: DOUBLE | The share of ind_candidate, likewise.
  margin: DOUBLE | dem_pct minus rep_pct, in points. Null until decided, and where the matchup is not dem_rep, since it would say nothing about the contest.
  total_votes: BIGINT | Valid votes in the first ranked round; null until decided, and where only shares are known.
  source:
  is_statewide_general_stage: BOOLEAN | Whether is_statewide is true and stage is general, so not a runoff. All-party first rounds are included.
  dem_side_pct:
  rep_side_pct:
  side_margin:
  dem_side_candidate: VARCHAR | ind_candidate where the matchup is ind_rep, and otherwise dem_candidate.
  rep_side_candidate: VARCHAR | ind_candidate where the matchup is dem_ind, and otherwise rep_candidate.
