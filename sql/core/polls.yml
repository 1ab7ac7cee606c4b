description: >-
  One row per poll and race, each real poll once, from its preferred population and the ballot nearest the real one.
  Filter on is_in_averages before you average.
key: [race_id, poll_id]
computed: [dem_side_pct, rep_side_pct, side_margin, sampling_variance]
computed_join: LEFT JOIN (SELECT race_id, matchup FROM core.races) USING (race_id)
columns:
  poll_id:
  race_id:
  pollster:
  partisan:
  sponsors:
  is_internal:
  mode:
  methodology:
  start_date:
  mid_date:
  end_date:
  is_late: BOOLEAN | Whether mid_date is in the last 21 days.
  sample_size:
  population:
  is_tracking:
  is_overlapped: BOOLEAN | True where it shares field days with a later poll of the race by the same pollster, as a tracking poll's releases do.
  is_banned:
  is_in_averages:
  dem_pct: DOUBLE | Share for the race's dem_candidate, 0-100.
  rep_pct: DOUBLE | Share for the race's rep_candidate, 0-100.
  ind_pct: DOUBLE | Share for the race's ind_candidate, 0-100.
  margin: DOUBLE | dem_pct minus rep_pct, in points; null where the race's matchup is not dem_rep.
  undecided_pct:
  undecided_basis:
  url:
  source:
  line: BIGINT | The first line of the source file that has these figures.
  dem_side_pct:
  rep_side_pct:
  side_margin:
  sampling_variance: DOUBLE | Variance of side_margin under simple random sampling, in squared points. A null sample_size counts as 600.
