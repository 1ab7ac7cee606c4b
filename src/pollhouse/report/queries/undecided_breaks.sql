SELECT
    fit AS office, cycle, result_group, races, gamma, lo95, hi95, p_broke_republican,
    (fit, cycle) IN (SELECT (office, cycle) FROM core.races WHERE is_provisional AND is_settled) AS is_provisional
FROM marts.undecided_breaks
WHERE fit IN ('president', 'senate', 'governor')
ORDER BY office <> 'president', office DESC, cycle, result_group
