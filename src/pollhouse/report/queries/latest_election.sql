WITH poll_counts AS (
    SELECT race_id, count(*) AS polls, max(coalesce(end_date, mid_date)) AS newest_poll
    FROM core.polls
    GROUP BY race_id
),

scored_races AS (SELECT * FROM marts.race_errors WHERE is_statewide_general),

elections AS (
    SELECT
        races.cycle,
        races.office,
        coalesce(sum(poll_counts.polls), 0) AS polls,
        max(newest_poll) AS newest_poll,
        count(*) FILTER (is_decided) AS decided,
        count(awaited_races.race_id) AS awaited,
        count(error) AS races,
        avg(error) AS mean_error,
        avg(abs(error)) AS mean_miss,
        count(*) FILTER (poll_margin * actual_margin > 0) AS leader_won,
        bool_or(scored_races.is_provisional) AS is_provisional
    FROM core.races AS races
    LEFT JOIN poll_counts USING (race_id)
    LEFT JOIN scored_races USING (race_id)
    LEFT JOIN meta.awaited_races AS awaited_races USING (race_id)
    WHERE races.is_statewide_general_stage
    GROUP BY races.cycle, races.office
)

SELECT
    *,
    (
        SELECT avg(abs(error)) FROM scored_races
        WHERE office = elections.office AND cycle < elections.cycle
    ) AS earlier_miss
FROM elections
LEFT JOIN (
    SELECT cycle, office, p_control AS p_dem_control, missing_inputs
    FROM marts.control_forecasts
    WHERE party = 'democrat'
) USING (cycle, office)
-- The latest cycle with a scored race, and the latest with a poll.
QUALIFY cycle IN (max(cycle) FILTER (races > 0) OVER (), max(cycle) FILTER (polls > 0) OVER ())
ORDER BY cycle, office <> 'president', office DESC
