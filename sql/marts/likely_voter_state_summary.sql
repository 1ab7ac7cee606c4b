SELECT
    cycle,
    method,
    training,
    count(*) AS states,
    round(avg(dem_bias), 6) AS mean_bias,
    round(avg(abs(dem_bias)), 6) AS mean_abs_error
FROM marts.likely_voter_states
GROUP BY cycle, method, training
