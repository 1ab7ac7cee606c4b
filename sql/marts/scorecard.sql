WITH scored_polls AS (
    SELECT
        race_id,
        cycle,
        office,
        CASE
            WHEN matchup <> 'dem_rep' THEN 'independent'
            WHEN state = 'US' THEN 'national'
            WHEN is_statewide THEN 'statewide'
            ELSE 'district'
        END AS race_kind,
        polls.side_margin AS poll_margin,
        races.side_margin AS actual_margin,
        poll_margin - actual_margin AS error,
        sample_size,
        -- sampling_variance assumes a size where sample_size is null, but such a poll has no margin of error here.
        if(sample_size IS NULL, NULL, 1.96 * sqrt(sampling_variance)) AS moe,
        98 / sqrt(sample_size) AS stated_moe,
        is_provisional
    FROM core.polls AS polls
    JOIN core.races AS races USING (race_id)
    WHERE is_late AND is_in_averages AND is_decided AND matchup IS NOT NULL
)

SELECT
    cycle,
    office,
    race_kind,
    count(DISTINCT race_id) AS races,
    count(*) AS polls,
    round(avg(error), 6) AS mean_error,
    round(avg(abs(error)), 6) AS mean_absolute_error,
    round(sqrt(avg(error * error)), 6) AS rmse,
    round(100 * avg((1 + sign(poll_margin * actual_margin)) / 2), 6) AS leader_won_pct,
    count(sample_size) AS sized_polls,
    round(100 * avg((abs(error) <= moe)::INTEGER), 6) AS inside_moe_pct,
    round(100 * avg((abs(error) <= stated_moe)::INTEGER), 6) AS inside_stated_moe_pct,
    bool_or(is_provisional) AS is_provisional
FROM scored_polls
WHERE error IS NOT NULL
GROUP BY cycle, office, race_kind
