SELECT
    office,
    max(newest_poll) AS newest_poll,
    max(election_date) FILTER (is_decided) AS newest_result,
    count(*) FILTER (race_id IN (SELECT race_id FROM meta.awaited_races)) AS awaited,
    nullif(count(*) FILTER (is_provisional), 0) AS provisional,
    (SELECT max(cycle) FROM meta.partitions WHERE validated_count > 0) AS newest_survey
FROM core.races
LEFT JOIN (
    SELECT race_id, max(coalesce(end_date, mid_date)) AS newest_poll FROM core.polls GROUP BY race_id
) USING (race_id)
GROUP BY office
ORDER BY list_position(['president', 'senate', 'governor', 'house'], office)
