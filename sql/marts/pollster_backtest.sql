WITH releases AS (
    SELECT release_year, avg(predictive_plus_minus ORDER BY predictive_plus_minus) AS average_plus_minus
    FROM core.published_ratings
    GROUP BY release_year
),

rated_polls AS (
    SELECT
        polls.cycle,
        race_id,
        poll_id,
        polls.pollster,
        error,
        is_provisional,
        published_ratings.pollster IS NOT NULL AS is_rated_by_both,
        ratings.lean,
        CASE partisan
            WHEN 'democrat' THEN dem_sponsored_lean
            WHEN 'republican' THEN rep_sponsored_lean
            ELSE ratings.lean
        END AS lean_and_sponsor,
        excess_error,
        -- These are null before the first release, so the UNPIVOT drops them.
        if(releases.release_year IS NULL, NULL, coalesce(house_effect, 0)) AS house_effect,
        if(releases.release_year IS NULL, NULL, coalesce(mean_reverted_bias, 0)) AS mean_reverted_bias,
        coalesce(predictive_plus_minus, round(average_plus_minus, 6)) AS predictive_plus_minus
    FROM marts.poll_errors AS polls
    JOIN marts.pollster_ratings AS ratings USING (cycle, pollster)
    ASOF LEFT JOIN releases ON polls.cycle >= releases.release_year
    LEFT JOIN core.published_ratings AS published_ratings
        ON published_ratings.release_year = releases.release_year AND published_ratings.pollster = polls.pollster
    WHERE is_late AND error IS NOT NULL AND polls.cycle % 2 = 0
),

scoped_polls AS (
    FROM rated_polls, (VALUES ('all'), ('rated_by_both')) AS scopes (scope)
    WHERE scope = 'all' OR is_rated_by_both
    QUALIFY count(DISTINCT pollster) OVER (PARTITION BY scope, race_id) >= 3
),

centred_predictions AS (
    SELECT
        *,
        if(predictor IN ('lean', 'lean_and_sponsor', 'excess_error'), 'pollhouse', 'fivethirtyeight') AS rater,
        if(predictor IN ('excess_error', 'predictive_plus_minus'), 'absolute_error', 'signed_error') AS outcome,
        if(outcome = 'absolute_error', abs(error), error) AS actual_error,
        prediction - avg(prediction ORDER BY prediction) OVER race AS predicted_deviation,
        actual_error - avg(actual_error ORDER BY actual_error) OVER race AS actual_deviation
    FROM scoped_polls
    UNPIVOT (
        prediction FOR predictor IN
        (lean, lean_and_sponsor, excess_error, house_effect, mean_reverted_bias, predictive_plus_minus)
    )
    WINDOW race AS (PARTITION BY scope, race_id, predictor)
)

SELECT
    cycle,
    scope,
    rater,
    predictor,
    outcome,
    count(DISTINCT race_id) AS races,
    count(*) AS polls,
    round(corr(actual_deviation, predicted_deviation ORDER BY race_id, poll_id), 6) AS correlation,
    round(regr_slope(actual_deviation, predicted_deviation ORDER BY race_id, poll_id), 6) AS slope,
    bool_or(is_provisional) AS is_provisional
FROM centred_predictions
GROUP BY cycle, scope, rater, predictor, outcome
-- A predictor that is constant across pollsters has no correlation, as with the house effects of 2016.
HAVING stddev_pop(predicted_deviation) > 1e-9 AND stddev_pop(actual_deviation) > 1e-9
