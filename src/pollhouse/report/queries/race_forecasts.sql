WITH winners AS (
    SELECT race_id, min(party) AS winner FROM core.candidates WHERE has_won GROUP BY race_id
),

poll_dates AS (
    SELECT race_id, max(coalesce(end_date, mid_date)) AS newest_poll FROM core.polls GROUP BY race_id
)

SELECT
    forecasts.cycle, forecasts.office, forecasts.state, forecasts.district, is_special, stage,
    false AS is_all_party,  -- the probabilities are for the seat, not for a first round
    forecasts.dem_candidate, forecasts.rep_candidate, forecasts.ind_candidate,
    polls, newest_poll, predicted_margin, lo80, hi80, p_dem, p_rep, nullif(p_ind, 0) AS p_ind, p_tipping_point,
    races.side_margin AS result,
    winner,
    is_provisional,
    missing_inputs
FROM marts.race_forecasts AS forecasts
JOIN core.races AS races USING (race_id)
LEFT JOIN winners USING (race_id)
LEFT JOIN poll_dates USING (race_id)
WHERE stage = 'general' AND forecasts.state <> 'US'
ORDER BY
    forecasts.cycle DESC,
    list_position(['senate', 'president', 'governor'], forecasts.office),
    greatest(p_dem, p_rep, p_ind),
    abs(predicted_margin),
    race_id
