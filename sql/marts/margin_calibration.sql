WITH predictions AS (
    SELECT *, 'total_error' AS method, p_leader AS probability FROM marts.margin_backtest
    UNION ALL
    SELECT *, 'with_pollster' AS method, pollster_p_leader AS probability FROM marts.margin_backtest
),

binned_predictions AS (
    SELECT
        race_id,
        cycle // 2 AS election_index,
        method,
        unnest([
            'all',
            CASE WHEN days <= 21 THEN 'late' ELSE 'early' END,
            CASE WHEN partisan IS NULL THEN 'unsponsored' ELSE 'sponsored' END
        ]) AS subset,
        least(floor(10 * probability), 9) / 10 AS p_leader_from,
        probability,
        (poll_margin * actual_margin > 0)::INTEGER AS has_leader_won
    FROM predictions
    -- A tied poll has no leader.
    WHERE poll_margin <> 0
),

deviations AS (
    SELECT
        *,
        probability - has_leader_won AS residual,
        residual - avg(residual ORDER BY residual) OVER (PARTITION BY method, subset, p_leader_from) AS deviation
    FROM binned_predictions
),

clustered_deviations AS (
    SELECT
        *,
        sum(deviation ORDER BY deviation) OVER (PARTITION BY method, subset, p_leader_from, race_id) AS race_deviation,
        sum(deviation ORDER BY deviation) OVER (PARTITION BY method, subset, p_leader_from, election_index)
            AS election_deviation
    FROM deviations
)

-- A clustered standard error is sqrt(g / (g - 1) x the sum of the g clusters' squared deviations) / polls.
SELECT
    method,
    subset,
    p_leader_from,
    count(*) AS polls,
    count(DISTINCT race_id) AS races,
    count(DISTINCT election_index) AS elections,
    round(avg(probability ORDER BY probability), 6) AS mean_p_leader,
    round(avg(has_leader_won), 6) AS leader_win_rate,
    abs(sum(deviation * race_deviation ORDER BY deviation * race_deviation)) AS race_squares,
    abs(sum(deviation * election_deviation ORDER BY deviation * election_deviation)) AS election_squares,
    round(sqrt(race_squares * races / nullif(races - 1, 0)) / polls, 6) AS se_by_race,
    round(sqrt(election_squares * elections / nullif(elections - 1, 0)) / polls, 6) AS se_by_election
FROM clustered_deviations
GROUP BY method, subset, p_leader_from
