-- The published figures are from Rentsch, Schaffner and Gross, "The Elusive Likely Voter".
WITH paper_results (
    cycle, method, implied_turnout_pct, dem_bias, accuracy_a, state_mean_bias, state_mean_abs_error, within_3_pct
) AS (
    VALUES
        (2016, 'intent_definitely', 70.78, 3.59, -0.084, 2.46, 4.44, NULL),
        (2016, 'perry_gallup_6', 41.66, -1.70, 0.041, -2.76, 6.19, NULL),
        (2016, 'perry_gallup_5', 60.26, 2.05, -0.046, 1.18, 3.98, NULL),
        (2016, 'forest_pg', 66.55, 3.29, -0.075, 1.75, 4.17, NULL),
        (2016, 'forest_pgad', 59.86, -0.19, 0.007, -0.36, 4.02, 43),
        (2014, 'intent_definitely', 73.01, 2.41, -0.058, NULL, NULL, NULL),
        (2014, 'perry_gallup_6', 44.26, -5.06, 0.109, NULL, NULL, NULL),
        (2014, 'perry_gallup_5', 66.35, 1.20, -0.046, NULL, NULL, NULL),
        (2014, 'forest_pg', 75.11, 2.42, -0.058, NULL, NULL, NULL),
        (2014, 'forest_pgad', 69.89, 0.50, -0.011, NULL, NULL, NULL)
),

published_figures AS (
    FROM paper_results UNPIVOT (published FOR quantity IN (COLUMNS(* EXCLUDE (cycle, method))))
),

measured_results AS (
    SELECT
        evaluation.cycle,
        evaluation.method,
        evaluation.implied_turnout_pct,
        evaluation.dem_bias,
        evaluation.accuracy_a,
        states.mean_bias AS state_mean_bias,
        states.mean_abs_error AS state_mean_abs_error,
        small_polls.within_3_pct
    FROM marts.likely_voter_evaluation AS evaluation
    LEFT JOIN marts.likely_voter_state_summary AS states
        ON (states.cycle, states.method) = (evaluation.cycle, evaluation.method)
        AND states.training = if(evaluation.training_respondents > 0, 'state', 'national')
    LEFT JOIN marts.likely_voter_small_polls AS small_polls
        ON (small_polls.cycle, small_polls.method, small_polls.sample_size)
        = (evaluation.cycle, evaluation.method, 1000)
),

measured_figures AS (
    FROM measured_results UNPIVOT (ours FOR quantity IN (COLUMNS(* EXCLUDE (cycle, method))))
)

SELECT
    cycle,
    method,
    quantity,
    published,
    ours,
    ours - published AS difference,
    coalesce(
        'Absent because ' || absences.reason || '.',
        concat_ws(
            ' ',
            CASE
                WHEN cycle = 2014
                    THEN 'The CES has released more than one 2014 weight, and ours may not be the paper''s.'
                WHEN quantity = 'implied_turnout_pct'
                    THEN 'The paper drops those who skipped intent, interest or party.'
                ELSE 'The paper''s benchmark comes from the first 2016 validation, '
                    || 'which found fewer voters than today''s.'
            END,
            CASE
                WHEN method LIKE 'forest%' AND predictors NOT LIKE '%voted_last%'
                    THEN 'Our data for these cycles lack vote history, which the paper''s forests use.'
            END
        )
    ) AS reason
FROM published_figures
LEFT JOIN measured_figures USING (cycle, method, quantity)
LEFT JOIN marts.likely_voter_evaluation USING (cycle, method)
LEFT JOIN marts.likely_voter_absences AS absences USING (cycle, method)
WHERE cycle IN (SELECT cycle FROM marts.likely_voter_toplines)
