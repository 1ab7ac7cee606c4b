-- One row per source, poll, race, match-up and population. Questions with the same ballot differ only in wording or
-- turnout model, so they are averaged. is_preferred_version marks the race's match-up in the preferred population.
WITH averaged_questions AS (
    SELECT
        source, poll_id, race_id, is_race_matchup, candidates, population, ballot,
        min(archive) AS archive,
        bool_or(is_final_selection) AS is_final_selection,
        bool_or(is_averaged) AS is_averaged,
        bool_or(is_tracking) AS is_tracking,
        bool_and(has_margin) AS has_margin,
        min(pollster) AS pollster,
        min(partisan) AS partisan,
        min(sponsors) AS sponsors,
        bool_or(is_internal) AS is_internal,
        min(mode) AS mode,
        min(methodology) AS methodology,
        min(url) AS url,
        min(line) AS line,
        min(start_date) AS start_date,
        max(mid_date) AS mid_date,
        max(end_date) AS end_date,
        round(avg(sample_size))::INTEGER AS sample_size,
        round(avg(dem_pct), 6) AS dem_pct,
        round(avg(rep_pct), 6) AS rep_pct,
        round(avg(ind_pct), 6) AS ind_pct,
        CASE
            WHEN count(reported_undecided_pct) > 0 THEN 'reported'
            WHEN bool_and(lists_all_candidates) THEN 'remainder'
        END AS undecided_basis,
        if(undecided_basis IS NULL, NULL, round(avg(coalesce(reported_undecided_pct, remainder_pct)), 6))
            AS undecided_pct
    FROM staging.questions
    WHERE invalid_reason IS NULL AND is_nearest_ballot
    GROUP BY source, poll_id, race_id, is_race_matchup, candidates, population, ballot
)

SELECT
    averaged_questions.*,
    is_banned,
    CASE WHEN has_margin THEN round(dem_pct - rep_pct, 6) END AS margin,
    is_race_matchup AND row_number() OVER (
        PARTITION BY source, poll_id, race_id, is_race_matchup
        ORDER BY list_position(['lv', 'v', 'rv', 'a'], population) NULLS LAST
    ) = 1 AS is_preferred_version
FROM averaged_questions
JOIN core.pollsters USING (pollster)
