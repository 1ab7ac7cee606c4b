SELECT
    cycle,
    office,
    count(*) AS races,
    count(*) FILTER (polls = 0) AS unpolled_races,
    round(avg(error), 6) AS mean_error,
    round(sqrt(avg(error ** 2)), 6) AS rmse,
    round(100 * avg((actual_margin BETWEEN lo80 AND hi80)::INTEGER), 6) AS coverage80_pct,
    round(100 * avg((actual_margin BETWEEN lo95 AND hi95)::INTEGER), 6) AS coverage95_pct,
    round(avg((p_dem - has_dem_won::INTEGER) ** 2), 6) AS brier,
    bool_or(is_provisional) AS is_provisional
FROM marts.forecast_backtest
GROUP BY cycle, office
