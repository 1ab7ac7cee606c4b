SELECT
    forecasts.*,
    races.margin AS actual_margin,
    round(forecasts.predicted_margin - races.margin, 6) AS error,
    (SELECT bool_or(party = 'democrat') FROM core.candidates WHERE race_id = forecasts.race_id AND has_won)
        AS has_dem_won,
    races.is_provisional
FROM marts.race_forecasts AS forecasts
JOIN core.races AS races USING (race_id)
WHERE races.margin IS NOT NULL
