WITH averages AS (
    SELECT race_id, count(*)::INTEGER AS polls, round(avg(margin), 6) AS poll_margin
    FROM core.polls
    WHERE is_late AND is_in_averages AND margin IS NOT NULL
    GROUP BY race_id
)

SELECT
    race_id,
    cycle,
    office,
    state,
    district,
    stage,
    is_statewide_general_stage AND NOT is_all_party AS is_statewide_general,
    dem_candidate,
    rep_candidate,
    polls,
    poll_margin,
    margin AS actual_margin,
    poll_margin - margin AS error,
    is_provisional
FROM averages
JOIN core.races USING (race_id)
WHERE margin IS NOT NULL
