WITH records AS (
    SELECT
        pollster,
        cycle,
        polls,
        mean_error AS error,
        mean_absolute_error AS miss,
        field_mean_error AS field_error,
        field_mean_absolute_error AS field_miss,
        -- The pollster's mean absolute error over the same races as field_miss: those that others also polled.
        field_mean_absolute_error + excess_absolute_error AS shared_race_miss,
        is_provisional
    FROM marts.pollster_errors
),

ratings AS (
    SELECT
        pollster, cycle AS rated_for, polls AS rated_polls,
        lean, lean_lo95, lean_hi95, excess_error_lo95, excess_error_hi95
    FROM marts.pollster_ratings
    WHERE cycle = (SELECT max(cycle) FROM marts.pollster_ratings)
)

SELECT *
FROM core.pollsters
SEMI JOIN core.polls USING (pollster)
LEFT JOIN records USING (pollster)
LEFT JOIN ratings USING (pollster)
ORDER BY sum(polls) OVER (PARTITION BY pollster) DESC NULLS LAST, pollster, cycle
