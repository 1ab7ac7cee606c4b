-- One row per cycle and state that has results, with the expected number of ballots. It uses the cycle's own turnout
-- rate if that is known, and otherwise that of the last presidential or midterm election. An odd year is a midterm.
WITH turnout AS (
    SELECT cycle, state, cycle % 4 = 0 AS is_presidential, vep_turnout_pct / 100 AS turnout_rate, eligible_voters
    FROM raw.turnout
    JOIN staging.source_ranks USING (source)
    WHERE eligible_voters IS NOT NULL AND cycle % 2 = 0
    QUALIFY row_number() OVER (PARTITION BY cycle, state ORDER BY source_rank) = 1
),

elections AS (
    SELECT DISTINCT cycle, state FROM raw.results
)

SELECT
    elections.cycle,
    elections.state,
    bool_or(turnout.cycle = elections.cycle) AS is_turnout_known,
    arg_max(eligible_voters, turnout.cycle) AS latest_eligible_voters,
    round(
        latest_eligible_voters
        * arg_max(turnout_rate, turnout.cycle) FILTER (is_presidential = (elections.cycle % 4 = 0))
    ) AS expected_ballots,
    round(latest_eligible_voters * max(turnout_rate)) AS ballots_at_record_rate
FROM elections
JOIN turnout ON elections.state = turnout.state AND turnout.cycle <= elections.cycle
GROUP BY elections.cycle, elections.state
