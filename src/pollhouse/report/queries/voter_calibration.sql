WITH calibration_gaps AS (
    SELECT
        *,
        100 * sum(respondents * abs(mean_propensity - validated_share)) OVER evaluation
            / sum(respondents) OVER evaluation AS gap
    FROM marts.likely_voter_calibration
    WHERE method IN ('recommended', 'forest_pgad', 'logit_pgad')
    WINDOW evaluation AS (PARTITION BY method, cycle)
)

SELECT
    cycle, method, respondents, mean_propensity, validated_share, gap,
    count(DISTINCT cycle) OVER (PARTITION BY method) AS elections,
    arg_max(cycle, (gap, cycle)) OVER (PARTITION BY method) AS worst_cycle,
    max(gap) OVER (PARTITION BY method) AS worst_gap
FROM calibration_gaps
ORDER BY cycle DESC, method <> 'recommended', method, bin_start
