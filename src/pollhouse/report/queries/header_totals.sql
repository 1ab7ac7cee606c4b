SELECT
    count(*) AS polls,
    count(DISTINCT race_id) AS races,
    min(races.cycle) AS first_cycle,
    max(races.cycle) AS last_cycle,
    (SELECT count(*) FROM core.respondents) AS respondents,
    (SELECT count(*) FROM meta.sources WHERE status = 'failed') AS failed_sources
FROM core.polls
JOIN core.races AS races USING (race_id)
