WITH state_errors AS (
    SELECT
        races.office,
        races.cycle,
        races.state,
        avg(error) AS error,
        sum(polls) AS polls,
        nullif(count(error), 0) AS races,
        bool_or(errors.is_provisional) AS is_provisional,
        bool_and(is_decided) AS is_decided,
        -- Why a race of this state is missing from marts.race_errors.
        min(CASE
            WHEN is_all_party THEN 'all_party'
            WHEN NOT is_decided THEN NULL
            WHEN matchup IN ('ind_rep', 'dem_ind', 'ind_ind') THEN 'independent'
            WHEN matchup IN ('dem_dem', 'rep_rep') THEN 'same_party'
            WHEN matchup IN ('dem_only', 'rep_only') THEN 'unopposed'
        END) AS left_out
    FROM core.races AS races
    LEFT JOIN (SELECT * FROM marts.race_errors WHERE is_statewide_general) AS errors USING (race_id)
    WHERE is_statewide_general_stage
    GROUP BY races.office, races.cycle, races.state
)

SELECT
    office, cycle, state, error, polls, races,
    is_decided IS NOT NULL AS has_race,
    CASE
        WHEN error IS NOT NULL THEN NULL
        WHEN left_out IS NOT NULL THEN 'left_out'
        WHEN is_decided THEN 'no_poll'
        WHEN has_race THEN 'awaited'
        ELSE 'no_race'
    END AS status,
    left_out,
    is_provisional
FROM (SELECT DISTINCT office, cycle FROM state_errors WHERE error IS NOT NULL)
CROSS JOIN (SELECT state FROM core.states UNION SELECT state FROM state_errors)
LEFT JOIN state_errors USING (office, cycle, state)
-- The default view is an office of the latest even year.
ORDER BY max(cycle // 2) OVER (PARTITION BY office) DESC, office <> 'president', office DESC, cycle DESC, state
