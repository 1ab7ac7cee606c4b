-- One row per source and cycle. A cycle's respondents come from one source, except that the CES's yearly file
-- supplements its cumulative file. Unless may_replace is set, an added source is rejected if it would replace one with
-- over twice as many respondents, or over twice as many validated ones.
WITH source_cycles AS (
    SELECT
        source,
        cycle,
        layout,
        source_rank,
        is_added,
        may_replace,
        min(line) AS line,
        count(*) AS row_count,
        -- In a release from before validation, `voted` is never true.
        if(bool_or(voted), count(voted), 0) AS validated_count
    FROM raw.respondents
    JOIN staging.source_ranks USING (source)
    GROUP BY ALL
),

-- A source that is outranked by one with may_replace is no longer protected.
protected_cycles AS (
    FROM source_cycles
    QUALIFY source_rank <= coalesce(min(source_rank) FILTER (may_replace) OVER (PARTITION BY cycle), source_rank)
),

lossy_replacements AS (
    SELECT
        newer.source,
        newer.cycle,
        older.source AS older_source,
        older.source_rank AS older_rank,
        CASE
            WHEN 2 * newer.row_count < older.row_count THEN format(
                'its {:,} respondents of {} would replace the {:,} of {}',
                newer.row_count, newer.cycle, older.row_count, older.source
            )
            -- A yearly file supplies the validation that a cumulative file lacks.
            WHEN 2 * newer.validated_count < older.validated_count
                AND (newer.layout, older.layout) <> ('ces_cumulative', 'ces_yearly')
                THEN format(
                    'its respondents of {}, {:,} of them validated, would replace the {:,} validated ones of {}',
                    newer.cycle, newer.validated_count, older.validated_count, older.source
                )
        END AS loss_message
    FROM source_cycles AS newer
    JOIN protected_cycles AS older ON newer.cycle = older.cycle AND newer.source_rank < older.source_rank
    WHERE newer.is_added
        AND NOT newer.may_replace
        AND (newer.layout, older.layout) <> ('ces_yearly', 'ces_cumulative')
        AND loss_message IS NOT NULL
),

rejected_cycles AS (
    SELECT
        source,
        cycle,
        arg_min(loss_message, older_rank) || '. If that is what you want, add it with --replace. '
            || 'To learn from it beside the others, give it to score --train' AS alert_message
    FROM lossy_replacements
    -- A source that is itself rejected is not protected.
    WHERE (older_source, cycle) NOT IN (SELECT source, cycle FROM lossy_replacements)
    GROUP BY ALL
),

accepted_cycles AS (
    SELECT
        source,
        cycle,
        CASE
            WHEN layout = 'respondents' OR first(layout) OVER in_cycle = 'respondents' THEN first(source) OVER in_cycle
            ELSE first(source) OVER (PARTITION BY cycle, layout ORDER BY source_rank)
        END AS selected_source,
        layout = 'ces_yearly' AND bool_or(layout = 'ces_cumulative') OVER (PARTITION BY cycle) AS is_supplement
    FROM source_cycles
    ANTI JOIN rejected_cycles USING (source, cycle)
    WINDOW in_cycle AS (PARTITION BY cycle ORDER BY source_rank)
),

-- The hash is independent of the order of the rows, and is compared only within this query.
content_hashes AS (
    SELECT source, cycle, sum(hash(*COLUMNS(* EXCLUDE (source, line, layout, respondent_id)))) AS content_hash
    FROM raw.respondents
    SEMI JOIN staging.simultaneous_sources USING (source)
    GROUP BY source, cycle
),

conflicts AS (
    SELECT accepted.source, accepted.cycle, conflict_message
    FROM accepted_cycles AS accepted
    JOIN staging.simultaneous_sources AS pairs ON accepted.source = pairs.source AND selected_source = preferred_source
    JOIN content_hashes AS outranked ON (accepted.source, accepted.cycle) = (outranked.source, outranked.cycle)
    JOIN content_hashes AS preferred ON (selected_source, accepted.cycle) = (preferred.source, preferred.cycle)
    WHERE outranked.content_hash <> preferred.content_hash
)

SELECT
    source,
    cycle,
    layout,
    line,
    row_count,
    format('all {:,} respondents of {}', row_count, cycle) AS record,
    coalesce(alert_message, conflict_message) IS NOT NULL AS is_refusal,
    if(is_refusal, NULL, nullif(selected_source, source)) AS replaced_by,
    coalesce(alert_message, conflict_message, 'replaced by ' || replaced_by) AS rejection,
    coalesce(is_supplement, false) AS is_supplement
FROM source_cycles
LEFT JOIN rejected_cycles USING (source, cycle)
LEFT JOIN accepted_cycles USING (source, cycle)
LEFT JOIN conflicts USING (source, cycle)
