-- A study's polls come from one source. An added copy is used only if there is no built-in one.
WITH selected_sources AS (
    SELECT study, source
    FROM (SELECT DISTINCT study, source FROM raw.study_polls)
    LEFT JOIN staging.source_ranks USING (source)
    QUALIFY row_number() OVER (PARTITION BY study ORDER BY is_added, source_rank, source) = 1
)

SELECT
    polls.* EXCLUDE (dem_result_pct, rep_result_pct),
    coalesce(polls.dem_result_pct, results.dem_result_pct) AS dem_result_pct,
    coalesce(polls.rep_result_pct, results.rep_result_pct) AS rep_result_pct,
    results.result_group
FROM raw.study_polls AS polls
SEMI JOIN selected_sources USING (study, source)
LEFT JOIN raw.study_results AS results USING (study, race_id)
