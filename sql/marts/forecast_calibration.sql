SELECT
    cycle > 2024 AS is_held_out,
    least(floor(10 * p_dem), 9) / 10 AS p_dem_from,
    count(*) AS races,
    round(avg(p_dem), 6) AS mean_p_dem,
    round(avg(has_dem_won::INTEGER), 6) AS dem_win_rate
FROM marts.forecast_backtest
WHERE has_dem_won IS NOT NULL
GROUP BY ALL
