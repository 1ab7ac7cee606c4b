-- One row per ordered pair of added sources that were loaded in the same run. Neither is a correction of the other, so
-- where they disagree, the rows of `source` are rejected with `conflict_message`.
SELECT
    outranked.source,
    preferred.source AS preferred_source,
    format(
        'it disagrees with {0}, which was loaded in the same run and is used. Correct or remove one of them, '
        || 'or add the right one with --add in a later run',
        preferred.source
    ) AS conflict_message
FROM meta.sources AS outranked
JOIN meta.sources AS preferred ON outranked.loaded_at = preferred.loaded_at AND outranked.source <> preferred.source
WHERE outranked.is_added AND preferred.is_added
