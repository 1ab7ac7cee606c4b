SELECT
    method,
    count(*) AS races,
    sqrt(avg(error_before ** 2)) AS rmse_before,
    sqrt(avg(error_after ** 2)) AS rmse_after,
    100 * avg((gain > 0)::INTEGER) AS helped_pct,
    bool_or(race_id IN (SELECT race_id FROM core.races WHERE is_provisional)) AS is_provisional
FROM marts.correlation_backtest
GROUP BY method
ORDER BY rmse_after, method
