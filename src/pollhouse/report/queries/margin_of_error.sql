SELECT
    max_days,
    method,
    cycle,
    sum(polls) AS polls,
    weighted_avg(coverage95_pct, polls) AS coverage95_pct,
    weighted_avg(mean_moe95, polls) AS mean_moe95,
    cycle IN (SELECT cycle FROM core.races WHERE is_provisional) AS is_provisional
FROM marts.margin_summary
WHERE method IN ('textbook', 'doubled_textbook', 'total_error')
GROUP BY max_days, method, cycle
HAVING sum(polls) >= 50
ORDER BY max_days, method DESC, cycle
