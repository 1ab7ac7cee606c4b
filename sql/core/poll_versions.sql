-- All versions of a poll come from one source. raw-polls.csv has only one version, so it is the last choice.
WITH copies AS (
    SELECT DISTINCT source, poll_id, race_id, is_final_selection
    FROM staging.versions
    WHERE archive <> 'bon'
),

selected_copies AS (
    SELECT source, poll_id, race_id
    FROM copies
    LEFT JOIN staging.poll_selection USING (source, poll_id, race_id)
    LEFT JOIN staging.source_ranks AS sources USING (source)
    QUALIFY row_number() OVER (
        PARTITION BY poll_id, race_id
        ORDER BY preference_rank IS NULL, copies.is_final_selection, sources.is_added, sources.source_rank, source
    ) = 1 AND count(original_id) OVER (PARTITION BY poll_id, race_id) = 0
)

SELECT * REPLACE (coalesce(population, 'unknown') AS population)
FROM staging.versions
SEMI JOIN selected_copies USING (source, poll_id, race_id)
