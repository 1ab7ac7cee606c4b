WITH pollster_shares AS (
    SELECT
        office, cycle, undecided_basis, pollster,
        days_to_election // 14 * 2 + 1 AS weeks_out,  -- the midpoint of a two-week bin
        count(*) AS polls,
        avg(undecided_pct) AS undecided_pct
    FROM core.undecided_polls
    WHERE state <> 'US' AND weeks_out < 16
    GROUP BY ALL
)

SELECT
    office, cycle, undecided_basis, weeks_out,
    count(*) AS pollsters,
    sum(polls) AS polls,
    median(undecided_pct) AS undecided_pct
FROM pollster_shares
GROUP BY office, cycle, undecided_basis, weeks_out
HAVING count(*) >= 5
ORDER BY office <> 'president', office DESC, cycle, weeks_out DESC
