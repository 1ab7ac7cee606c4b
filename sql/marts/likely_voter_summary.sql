SELECT
    method,
    count(*) AS cycles,
    min(cycle) AS first_cycle,
    max(cycle) AS last_cycle,
    round(avg(brier), 6) AS mean_brier,
    round(avg(auc), 6) AS mean_auc,
    round(avg(calibration_error), 6) AS mean_calibration_error,
    round(avg(dem_bias), 6) AS mean_dem_bias,
    round(avg(abs(dem_bias)), 6) AS mean_abs_dem_bias,
    round(avg(abs(implied_turnout_pct - validated_turnout_pct)), 6) AS mean_abs_turnout_error
FROM marts.likely_voter_evaluation
GROUP BY method
