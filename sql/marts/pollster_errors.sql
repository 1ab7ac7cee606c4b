-- The errors have six decimal places. As decimals, their sums are exact, and so do not depend on the threads' timing.
WITH late_polls AS (
    SELECT cycle, pollster, race_id, error::DECIMAL(18, 6) AS error, is_provisional
    FROM marts.poll_errors
    WHERE is_late AND error IS NOT NULL
),

-- A poll's field is the other pollsters' late polls of the same race.
field_sums AS (
    SELECT
        *,
        nullif(count(*) OVER race - count(*) OVER pollster_in_race, 0) AS field_size,
        sum(abs(error)) OVER race - sum(abs(error)) OVER pollster_in_race AS absolute_error_sum,
        sum(error) OVER race - sum(error) OVER pollster_in_race AS error_sum
    FROM late_polls
    WINDOW race AS (PARTITION BY race_id), pollster_in_race AS (PARTITION BY race_id, pollster)
),

poll_comparisons AS (
    SELECT
        *,
        (absolute_error_sum / field_size)::DECIMAL(18, 12) AS field_absolute_error,
        (error_sum / field_size)::DECIMAL(18, 12) AS field_error
    FROM field_sums
)

SELECT
    cycle,
    pollster,
    count(*)::INTEGER AS polls,
    count(DISTINCT race_id)::INTEGER AS races,
    round(avg(error), 6) AS mean_error,
    round(avg(abs(error)), 6) AS mean_absolute_error,
    round(avg(abs(error) - field_absolute_error), 6) AS excess_absolute_error,
    round(avg(field_error), 6) AS field_mean_error,
    round(avg(field_absolute_error), 6) AS field_mean_absolute_error,
    bool_or(is_provisional) AS is_provisional
FROM poll_comparisons
GROUP BY cycle, pollster
