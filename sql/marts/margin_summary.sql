WITH intervals AS (
    SELECT *, 'total_error' AS method, expected_margin AS centre, total_moe80 AS moe80, total_moe95 AS moe95
    FROM marts.margin_backtest
    UNION ALL
    SELECT
        *, 'with_pollster' AS method, pollster_expected_margin AS centre,
        pollster_moe80 AS moe80, pollster_moe95 AS moe95
    FROM marts.margin_backtest
    UNION ALL
    SELECT *, 'textbook' AS method, poll_margin AS centre, textbook_moe80 AS moe80, textbook_moe95 AS moe95
    FROM marts.margin_backtest
    UNION ALL
    SELECT
        *, 'doubled_textbook' AS method, poll_margin AS centre,
        2 * textbook_moe80 AS moe80, 2 * textbook_moe95 AS moe95
    FROM marts.margin_backtest
),

errors AS (
    SELECT
        *,
        abs(centre - actual_margin) AS absolute_error,
        CASE WHEN days <= 21 THEN 21 WHEN days <= 90 THEN 90 ELSE 365 END AS max_days
    FROM intervals
)

SELECT
    cycle,
    race_kind,
    max_days,
    method,
    count(*) AS polls,
    round(100 * avg((absolute_error <= moe80)::INTEGER), 6) AS coverage80_pct,
    round(100 * avg((absolute_error <= moe95)::INTEGER), 6) AS coverage95_pct,
    round(avg(moe95), 6) AS mean_moe95,
    round(avg(2 * moe80 + 10 * greatest(absolute_error - moe80, 0)), 6) AS interval_score80,
    round(avg(2 * moe95 + 40 * greatest(absolute_error - moe95, 0)), 6) AS interval_score95
FROM errors
GROUP BY cycle, race_kind, max_days, method
