WITH check_results AS (
    SELECT
        source,
        count(*) AS checks,
        count(*) FILTER (NOT is_passed) AS failed_checks,
        string_agg(concat_ws(' ', expectation, arguments, 'found', observed), '; ' ORDER BY expectation, arguments)
            FILTER (NOT is_passed) AS failures
    FROM meta.checks
    WHERE failed_run_id IS NULL
    GROUP BY source
)

SELECT
    source, kind, status, checked_at::DATE AS last_good, row_count,
    -- These notes can quote a private URL or a local directory.
    if(is_added OR status = 'failed', NULL, note) AS note,
    coalesce(checks, 0) AS checks, coalesce(failed_checks, 0) AS failed_checks, failures,
    -- A skipped source has no partitions, so its cycle is parsed from its name, as in ces_2016.
    try_cast(regexp_extract(source, '_(\d{4})(_[a-z_]+)?$', 1) AS INTEGER) AS cycle,
    list_contains((SELECT list(DISTINCT cycle) FROM core.respondents), cycle) AS has_respondents,
    list_contains((SELECT list(DISTINCT cycle) FROM meta.awaited_races), cycle) AS has_awaited_races
FROM meta.sources
LEFT JOIN check_results USING (source)
LEFT JOIN (SELECT source, sum(row_count) AS row_count FROM meta.partitions GROUP BY source) USING (source)
-- The sources whose absence matters most come first.
ORDER BY status <> 'failed', status <> 'skipped', cycle IS NULL, has_respondents, kind, source
