description: >-
  One row per source, poll and race, before sources are merged, so a real poll can appear several times. Read one
  source per cycle from it, as the undecided analyses do.
key: [source, race_id, poll_id]
columns:
  poll_id:
  race_id:
  pollster:
  partisan:
  start_date:
  mid_date:
  end_date:
  sample_size:
  population:
  is_tracking:
  is_overlapped: BOOLEAN | True where it shares field days with a later poll of the race by the same pollster in this source, as a tracking poll's releases do.
  is_banned:
  is_in_averages:
  dem_pct: DOUBLE | Share for the race's dem_candidate, 0-100.
  rep_pct: DOUBLE | Share for the race's rep_candidate, 0-100.
  ind_pct: DOUBLE | Share for the race's ind_candidate, 0-100.
  margin: DOUBLE | dem_pct minus rep_pct, in points; null where the race's matchup is not dem_rep.
  undecided_pct:
  undecided_basis:
  source:
