-- One row per source and race with a provisional vote count, classified by the count's age. The age runs from the
-- election to the last day on which the count was known to be current, so a count from election night never ages. An
-- added count that does not say whether it is provisional is so if it was first seen before its settling day.
WITH lines AS (
    SELECT results.*, is_added, loaded_at, fetched_at
    FROM raw.results AS results
    JOIN meta.sources USING (source)
    LEFT JOIN (FROM meta.partitions WHERE table_name = 'raw.results') USING (source, cycle)
    WHERE is_decided AND coalesce(is_provisional, is_added)
),

counts AS (
    SELECT
        lines.source,
        lines.race_id,
        is_added,
        bool_or(is_provisional) IS NULL AS is_inferred,
        coalesce(min(election_date), make_date(min(cycle) + 1, 1, 31)) AS election_day,
        -- A count is as new as its newest figure. For a copy from a mirror, fetched_at precedes loaded_at.
        max(least(first_seen_at, loaded_at, fetched_at))::DATE AS first_seen_on,
        max(greatest(
            updated_on,
            CASE
                WHEN fetched_on IS NOT NULL THEN fetched_on
                -- These publishers keep a count up to date, so each fetch confirms it.
                WHEN NOT is_added OR layout = 'civicapi' THEN fetched_at::DATE
            END
        )) AS confirmed_on,
        bool_or(fetched_at IS NOT NULL AND fetched_on IS NULL) AS is_undated_download
    FROM lines
    LEFT JOIN meta.earlier_counts AS earlier
        ON (lines.source, lines.race_id, lines.party, lines.votes, lines.pct)
        IS NOT DISTINCT FROM (earlier.source, earlier.race_id, earlier.party, earlier.votes, earlier.pct)
    GROUP BY lines.source, lines.race_id, is_added
),

dated_counts AS (
    SELECT
        *,
        -- A local file that says that it is provisional may have been saved long before it was added.
        greatest(confirmed_on, if(is_inferred OR is_undated_download, first_seen_on, NULL)) AS current_on,
        election_day + 30 AS settling_day
    FROM counts
)

SELECT
    source,
    race_id,
    is_inferred,
    -- California, the slowest state, has counted nearly all of its votes after 14 days.
    (current_on >= election_day + 14) IS NOT TRUE AS is_early,
    (current_on >= settling_day) IS TRUE AS is_settled,
    (is_added AND first_seen_on >= settling_day) IS TRUE AS is_added_late
FROM dated_counts
WHERE NOT is_inferred OR first_seen_on < settling_day
