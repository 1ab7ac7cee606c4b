-- One row per line of raw.results. `rejection` is null if the line's figures are used.
SELECT
    results.source,
    results.line,
    counts.cycle,
    counts.is_decided AND NOT counts.is_special AS is_regular_result,
    -- An invalid count raises an alert only in the typed layout, because a user cannot correct a publisher's file.
    line_source.is_added IS TRUE AND coalesce(counts.layout, 'typed') = 'typed' AND NOT is_known_wrong
        AND (
            is_implausible
            OR is_missing_from_calendar
            -- The user did not mark this count as provisional, and so expects the race to be decided.
            OR is_inferred AND NOT selection.is_decided
                AND counts.total_votes NOT BETWEEN min_allowed_votes AND max_allowed_votes
        ) IS TRUE AS needs_correction,
    needs_correction OR conflict_message IS NOT NULL AS is_refusal,
    CASE
        WHEN invalid_reason IS NOT NULL OR preference_rank = 1 OR is_refusal THEN NULL
        WHEN selected_source.is_added OR line_source.is_added AND counts.is_decided THEN selection.source
    END AS replaced_by,
    CASE
        WHEN conflict_message IS NOT NULL THEN conflict_message
        WHEN needs_correction AND NOT is_missing_from_calendar
            THEN invalid_reason || '; give the full count, or only pct'
        WHEN invalid_reason IS NOT NULL THEN invalid_reason
        WHEN preference_rank = 1 THEN NULL
        WHEN replaced_by IS NOT NULL THEN 'replaced by ' || replaced_by
        ELSE 'another source has precedence for this race'
    END AS rejection,
    concat_ws(
        ', ',
        race_id,
        results.candidate,
        CASE
            WHEN counts.total_votes NOT BETWEEN min_allowed_votes AND max_allowed_votes THEN format(
                '{:,} votes in all, where {:,} to {:,} are plausible',
                counts.total_votes, min_allowed_votes, max_allowed_votes
            )
        END
    ) AS record
FROM raw.results AS results
JOIN staging.validated_vote_counts AS counts USING (source, race_id)
LEFT JOIN staging.vote_count_ages USING (source, race_id)
LEFT JOIN staging.result_conflicts USING (source, race_id)
LEFT JOIN staging.source_ranks AS line_source ON results.source = line_source.source
LEFT JOIN staging.selected_result_sources AS selection USING (race_id)
LEFT JOIN staging.source_ranks AS selected_source ON selection.source = selected_source.source
