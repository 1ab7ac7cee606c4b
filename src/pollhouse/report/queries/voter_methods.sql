WITH evaluations AS (
    SELECT *, implied_turnout_pct - validated_turnout_pct AS turnout_error
    FROM marts.likely_voter_evaluation
    -- Cutoffs need no training, so they can have a first election that the models lack.
    QUALIFY bool_or(method = 'recommended') OVER (PARTITION BY cycle) = bool_or(method = 'recommended') OVER ()
)

SELECT
    coalesce(evaluations.cycle::VARCHAR, 'all') AS cycle,
    method,
    count(*) AS elections,
    avg(abs(dem_bias)) AS margin_miss,
    avg(dem_bias) AS dem_bias,
    avg(abs(turnout_error)) AS turnout_miss,
    avg(turnout_error) AS turnout_error,
    avg(brier) AS brier
FROM evaluations
GROUP BY method, ROLLUP (evaluations.cycle)
QUALIFY count(*) = max(count(*)) OVER (PARTITION BY evaluations.cycle)
ORDER BY evaluations.cycle DESC NULLS FIRST, margin_miss, method
