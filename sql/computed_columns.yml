# Rules that the models, the marts and the report share. Each is an SQL expression over one row, and may read the
# columns above it. A table includes one by listing it under `computed`. They are added to an older warehouse when it
# is opened, so an expression may otherwise read only columns that such a warehouse has.

is_statewide_general_stage: is_statewide AND stage = 'general'

# An independent in the top two takes the side of the missing party. A null matchup is treated as dem_rep.
dem_side_pct: >-
  CASE coalesce(matchup, 'dem_rep')
    WHEN 'dem_rep' THEN dem_pct
    WHEN 'dem_ind' THEN dem_pct
    WHEN 'ind_rep' THEN ind_pct
  END
rep_side_pct: >-
  CASE coalesce(matchup, 'dem_rep')
    WHEN 'dem_rep' THEN rep_pct
    WHEN 'ind_rep' THEN rep_pct
    WHEN 'dem_ind' THEN ind_pct
  END
side_margin: dem_side_pct - rep_side_pct
dem_side_candidate: if(matchup = 'ind_rep', ind_candidate, dem_candidate)
rep_side_candidate: if(matchup = 'dem_ind', ind_candidate, rep_candidate)

# `greatest` ignores nulls, so the null case is explicit.
sampling_variance: >-
  CASE WHEN side_margin IS NOT NULL THEN
    greatest(100 * (dem_side_pct + rep_side_pct) - side_margin * side_margin, 0)
    / coalesce(sample_size, $assumed_sample_size)
  END
