description: >-
  One row per poll, race, match-up and population, for comparing versions of one poll. Do not average over it: a poll
  has several rows, and publishers overlap.
key: [race_id, poll_id, candidates, is_race_matchup, population]
columns:
  poll_id:
  race_id:
  candidates: VARCHAR | The race's top two where both were offered, and otherwise the question's two leaders.
  ballot: VARCHAR | Every candidate offered. Where the poll tried several ballots, this is the one nearest the real ballot.
  is_race_matchup: BOOLEAN | Whether it is the match-up of core.races.
  pollster:
  partisan:
  start_date:
  mid_date:
  end_date:
  sample_size:
  population: VARCHAR | lv (likely voters), v (voters), rv (registered), a (adults), or else unknown.
  is_tracking:
  is_banned:
  dem_pct: DOUBLE | Share for the race's dem_candidate or, in another match-up, the leading Democrat, 0-100.
  rep_pct: DOUBLE | Share for the Republican, likewise.
  ind_pct: DOUBLE | Share for a candidate of neither party who is in the match-up, 0-100.
  margin: DOUBLE | dem_pct minus rep_pct, in points; null unless the match-up is a Democrat and a Republican.
  undecided_pct:
  undecided_basis:
  source:
