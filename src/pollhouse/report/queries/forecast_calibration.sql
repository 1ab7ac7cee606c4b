SELECT
    is_held_out, races, mean_p_dem, dem_win_rate,
    (SELECT bool_or(is_provisional) FROM marts.forecast_backtest) AS is_provisional
FROM marts.forecast_calibration
ORDER BY is_held_out, p_dem_from
