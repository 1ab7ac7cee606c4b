WITH daily_totals AS (
    SELECT
        office,
        cycle,
        if(state = 'US', 'national', 'state') AS scope,
        days_to_election,
        undecided_basis,
        count(*) AS polls,
        sum(undecided_pct) AS undecided_pct_sum
    FROM core.undecided_polls
    WHERE days_to_election <= 365
    GROUP BY ALL
)

SELECT
    office,
    cycle,
    scope,
    days_to_election,
    polls,
    round(undecided_pct_sum / polls, 6) AS undecided_pct,
    sum(polls) OVER last_week AS week_polls,
    round(sum(undecided_pct_sum) OVER last_week / week_polls, 6) AS week_undecided_pct,
    undecided_basis
FROM daily_totals
WINDOW last_week AS (
    PARTITION BY office, cycle, scope ORDER BY days_to_election RANGE BETWEEN CURRENT ROW AND 6 FOLLOWING
)
