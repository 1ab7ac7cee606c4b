WITH campaign_polls AS (
    SELECT race_id, mid_date, pollster, sample_size, is_late, polls.side_margin AS margin
    FROM core.polls AS polls
    JOIN core.races USING (race_id)
    WHERE is_in_averages AND polls.side_margin IS NOT NULL AND election_date - mid_date <= 365
),

poll_summaries AS (
    SELECT race_id, count(*) AS polls, avg(margin) FILTER (is_late) AS late_mean
    FROM campaign_polls
    GROUP BY race_id
),

last_averages AS (
    SELECT race_id, round(arg_max(average, day), 1) AS last_average, max(day) AS last_day
    FROM marts.poll_averages
    GROUP BY race_id
),

chart_points AS (
    SELECT race_id, mid_date AS point_date, 'Poll' AS kind, pollster, sample_size, margin
    FROM campaign_polls
    UNION ALL BY NAME
    -- One average per week, counting back from the last day.
    SELECT race_id, day AS point_date, 'Average' AS kind, round(average, 1) AS margin, lo80, hi80
    FROM marts.poll_averages
    JOIN last_averages USING (race_id)
    WHERE (last_day - day) % 7 = 0
    UNION ALL BY NAME
    SELECT race_id, election_date AS point_date, 'Result' AS kind, side_margin AS margin
    FROM core.races
    WHERE side_margin IS NOT NULL
),

point_lists AS (
    SELECT
        race_id,
        list_sort(list(struct_pack(
            date := point_date::VARCHAR, kind := kind, pollster := pollster, margin := round(margin, 5),
            sample_size := sample_size, lo80 := round(lo80, 1), hi80 := round(hi80, 1)
        ))) AS points
    FROM chart_points
    GROUP BY race_id
)

SELECT
    cycle, office, state, district, is_special, is_all_party, stage,
    coalesce(dem_side_candidate, 'the Democrat') AS dem_side_candidate,
    coalesce(rep_side_candidate, 'the Republican') AS rep_side_candidate,
    polls, late_mean, last_average, last_day, side_margin AS result, is_provisional,
    to_json(struct_pack(
        date := [point.date FOR point IN points],
        kind := [point.kind FOR point IN points],
        pollster := [point.pollster FOR point IN points],
        margin := [point.margin FOR point IN points],
        sample_size := [point.sample_size FOR point IN points],
        lo80 := [point.lo80 FOR point IN points],
        hi80 := [point.hi80 FOR point IN points]
    )) AS points
FROM core.races
JOIN poll_summaries USING (race_id)
JOIN point_lists USING (race_id)
LEFT JOIN last_averages USING (race_id)
-- The default view is the most polled state of the latest election with a result.
ORDER BY
    cycle = max(cycle) FILTER (late_mean IS NOT NULL AND result IS NOT NULL AND is_statewide) OVER () DESC,
    cycle DESC,
    list_position(['president', 'senate', 'governor', 'house'], office),
    result IS NULL, state = 'US', polls DESC, race_id
