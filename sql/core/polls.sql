SELECT
    selection.*,
    overlapped.source IS NOT NULL AS is_overlapped,
    NOT is_overlapped AND NOT is_banned AS is_in_averages
FROM staging.poll_selection AS selection
LEFT JOIN (FROM staging.overlapped_releases WHERE is_merged) AS overlapped USING (source, poll_id, race_id)
SEMI JOIN (FROM staging.poll_lines WHERE rejection IS NULL) USING (source, poll_id, race_id)
