WITH polled_races AS (
    SELECT DISTINCT
        race_id, cycle, office, state, district, stage, is_special, is_all_party, election_date, source
    FROM staging.answers
),

latest_election AS (
    SELECT max(cycle) AS last_decided_cycle
    FROM staging.result_lines
    WHERE rejection IS NULL AND is_regular_result AND cycle % 2 = 0
),

-- The calendar runs from 1936 to 2060. Its unpolled statewide races are included from the last federal election that
-- has results to the next one, and in any later cycle that has polls for the office.
upcoming_races AS (
    SELECT race_id
    FROM raw.race_calendar, latest_election
    WHERE office <> 'house' AND stage = 'general' AND (
        cycle - last_decided_cycle BETWEEN 0 AND 2
        OR cycle > coalesce(last_decided_cycle, 0) AND (cycle, office) IN (SELECT (cycle, office) FROM polled_races)
    )
),

race_references AS (
    SELECT *, 'calendar' AS origin FROM raw.race_calendar
    UNION ALL BY NAME
    SELECT *, 'results' AS origin FROM staging.selected_result_sources
    UNION ALL BY NAME
    SELECT *, 'polls' AS origin FROM polled_races
),

races AS (
    SELECT
        race_id, cycle, office, state, stage,
        min(district) AS district,
        bool_or(is_special) AS is_special,
        bool_or(is_all_party) AS is_all_party,
        -- A source without dates defaults to the regular day, so the calendar's date, or else the earliest, is used.
        coalesce(min(election_date) FILTER (origin = 'calendar'), min(election_date)) AS election_date,
        bool_or(is_decided) IS TRUE AS is_decided,
        bool_or(is_provisional) IS TRUE AS is_provisional,
        bool_or(is_settled) IS TRUE AS is_settled,
        min(total_votes) AS total_votes,
        first(source ORDER BY list_position(['results', 'polls', 'calendar'], origin), source) AS source
    FROM race_references
    GROUP BY ALL
    -- A hypothetical runoff that was only polled has no election_date, and is dropped.
    HAVING bool_or(origin = 'results')
        OR count(election_date) > 0 AND (bool_or(origin = 'polls') OR race_id IN (FROM upcoming_races))
),

top_candidates AS (
    SELECT
        race_id,
        count(*) FILTER (place <= 2 AND party = 'democrat') AS dem_count,
        count(*) FILTER (place <= 2 AND party = 'republican') AS rep_count,
        count(*) FILTER (place <= 2 AND party = 'other') AS ind_count,
        min(candidate) FILTER (role = 'dem') AS dem_candidate,
        min(candidate) FILTER (role = 'rep') AS rep_candidate,
        min(candidate) FILTER (role = 'ind') AS ind_candidate,
        min(pct) FILTER (role = 'dem') AS dem_pct,
        min(pct) FILTER (role = 'rep') AS rep_pct,
        min(pct) FILTER (role = 'ind') AS ind_pct
    FROM staging.race_candidates
    GROUP BY ALL
)

SELECT
    * REPLACE (
        if(office = 'generic_ballot', 'Generic Democrat', dem_candidate) AS dem_candidate,
        if(office = 'generic_ballot', 'Generic Republican', rep_candidate) AS rep_candidate
    ),
    state <> 'US' AND district IS NULL AS is_statewide,
    CASE
        WHEN dem_count = 1 AND rep_count = 1 THEN 'dem_rep'
        WHEN ind_count = 1 AND rep_count = 1 THEN 'ind_rep'
        WHEN dem_count = 1 AND ind_count = 1 THEN 'dem_ind'
        WHEN dem_count = 2 THEN 'dem_dem'
        WHEN rep_count = 2 THEN 'rep_rep'
        WHEN ind_count = 2 THEN 'ind_ind'
        WHEN is_decided AND dem_count = 1 THEN 'dem_only'
        WHEN is_decided AND rep_count = 1 THEN 'rep_only'
    END AS matchup,
    CASE WHEN matchup = 'dem_rep' THEN round(dem_pct - rep_pct, 6) END AS margin
FROM races
LEFT JOIN top_candidates USING (race_id)
