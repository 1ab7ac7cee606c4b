-- One row per source, poll and race. exclusion_reason is null if the row is selected for core.polls.
SELECT
    copies.* REPLACE (
        coalesce(exclusion_reason, if(original_id IS NULL, NULL, 'repeats a poll that has another id'))
            AS exclusion_reason
    ),
    original_id
FROM staging.poll_copies AS copies
LEFT JOIN staging.duplicate_polls USING (source, poll_id, race_id)
