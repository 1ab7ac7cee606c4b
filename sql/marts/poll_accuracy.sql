SELECT
    cycle,
    office,
    count(*) AS races,
    sum(polls) AS polls,
    round(avg(error ORDER BY race_id), 6) AS mean_error,
    round(avg(abs(error) ORDER BY race_id), 6) AS mean_absolute_error,
    round(sqrt(avg(error * error ORDER BY race_id)), 6) AS rmse,
    bool_or(is_provisional) AS is_provisional
FROM marts.race_errors
WHERE is_statewide_general
GROUP BY cycle, office
