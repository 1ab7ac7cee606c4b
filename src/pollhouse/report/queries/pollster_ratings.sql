WITH latest_rating AS (SELECT max(cycle) AS rated_for FROM marts.pollster_ratings),

active_pollsters AS (
    SELECT pollster, count(*) AS recent_polls
    FROM marts.poll_errors, latest_rating
    WHERE cycle BETWEEN rated_for - 4 AND rated_for - 1
    GROUP BY pollster
)

SELECT
    rated_for, pollster, polls, lean, lean_lo95, lean_hi95,
    excess_error, excess_error_lo95, excess_error_hi95, herding_ratio,
    EXISTS(SELECT 1 FROM core.races WHERE is_provisional AND is_settled AND cycle < rated_for) AS is_provisional
FROM marts.pollster_ratings
JOIN latest_rating ON cycle = rated_for
JOIN active_pollsters USING (pollster)
WHERE polls > 0
ORDER BY recent_polls DESC, pollster
