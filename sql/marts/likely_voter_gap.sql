WITH population_pairs AS (
    SELECT races.office, races.cycle, likely.pollster, likely.margin - registered.margin AS gap
    FROM core.poll_versions AS likely
    JOIN core.poll_versions AS registered USING (race_id, poll_id, ballot)
    JOIN core.archive_polls AS polls USING (race_id, poll_id)
    JOIN core.races AS races USING (race_id)
    WHERE polls.source = likely.source
        AND polls.is_in_averages
        AND likely.is_race_matchup
        AND registered.is_race_matchup
        AND likely.population = 'lv'
        AND registered.population = 'rv'
        AND coalesce(likely.end_date, likely.mid_date) >= make_date(races.cycle, 9, 1)
)

SELECT
    office,
    cycle,
    count(*) AS pairs,
    round(avg(gap), 6) AS mean_gap,
    round(stddev_samp(gap), 6) AS sd_gap,
    count(DISTINCT pollster) AS pollsters
FROM population_pairs
WHERE gap IS NOT NULL
GROUP BY office, cycle
