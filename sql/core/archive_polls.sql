SELECT
    versions.*,
    overlapped.source IS NOT NULL AS is_overlapped,
    NOT is_overlapped AND NOT is_banned AS is_in_averages
FROM staging.versions AS versions
LEFT JOIN (FROM staging.overlapped_releases WHERE NOT is_merged) AS overlapped USING (source, poll_id, race_id)
WHERE is_preferred_version
