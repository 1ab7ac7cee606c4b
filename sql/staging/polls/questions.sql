-- One row per question, with its shares. is_race_matchup is true if it offers both of the race's top two candidates.
WITH answers AS (
    SELECT
        *,
        answer = 'candidate' AS is_candidate,
        row_number() OVER (
            PARTITION BY source, question_number ORDER BY answer <> 'candidate', pct DESC, candidate_key
        ) <= 2 AND answer = 'candidate' AS is_leading,
        coalesce(candidate || ' (' || party || ')', party) AS label
    FROM staging.matched_answers
),

top_two AS (
    SELECT
        race_id,
        string_agg(coalesce(candidate || ' (' || party || ')', party), ' v ' ORDER BY party, candidate) AS candidates
    FROM staging.race_candidates
    WHERE place <= 2
    GROUP BY ALL
),

questions AS (
    SELECT
        source, question_number, poll_id, race_id, population,
        min(archive) AS archive,
        bool_or(is_final_selection) IS TRUE AS is_final_selection,
        bool_or(is_averaged) IS TRUE AS is_averaged,
        bool_or(is_reallocated) AS is_reallocated,
        bool_or(is_tracking) AS is_tracking,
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
        max(sample_size) AS sample_size,
        count(*) FILTER (is_candidate) AS candidate_count,
        count(place) AS matched_count,
        array_to_string(
            list_sort(list(coalesce(matched_candidate, candidate, party)) FILTER (is_candidate)), '; '
        ) AS ballot,
        count(DISTINCT place) FILTER (place <= 2) = 2 AS is_race_matchup,
        string_agg(label, ' v ' ORDER BY party, candidate) FILTER (is_leading) AS leading_candidates,
        CASE
            WHEN is_race_matchup THEN max(pct) FILTER (role = 'dem')
            ELSE max(pct) FILTER (is_candidate AND party = 'democrat')
        END AS dem_pct,
        CASE
            WHEN is_race_matchup THEN max(pct) FILTER (role = 'rep')
            ELSE max(pct) FILTER (is_candidate AND party = 'republican')
        END AS rep_pct,
        CASE
            WHEN is_race_matchup THEN max(pct) FILTER (role = 'ind')
            ELSE max(pct) FILTER (is_leading AND party = 'other')
        END AS ind_pct,
        count(DISTINCT party) FILTER (is_leading AND party <> 'other') = 2 AS is_led_by_major_parties,
        sum(pct) FILTER (answer = 'undecided') AS reported_undecided_pct,
        greatest(100 - sum(pct), 0) AS remainder_pct,
        bool_and(lists_all_candidates) IS TRUE AS lists_all_candidates
    FROM answers
    GROUP BY source, question_number, poll_id, race_id, population
),

validated_questions AS (
    SELECT
        questions.*,
        if(is_race_matchup, top_two.candidates, leading_candidates) AS candidates,
        if(is_race_matchup, races.matchup = 'dem_rep', is_led_by_major_parties) AS has_margin,
        CASE
            WHEN races.election_date IS NULL THEN 'runoff or recall with no election date'
            WHEN coalesce(end_date, mid_date) > races.election_date THEN 'ended after election day'
            WHEN is_reallocated THEN 'later round of a ranked-choice count'
            WHEN candidate_count < 2 THEN 'question with fewer than two candidates'
        END AS invalid_reason,
        candidate_count - matched_count AS unmatched_count,
        -- Some presidential archives omit third candidates, so a lower major-party total indicates a longer ballot.
        CASE
            WHEN races.office = 'president' AND archive <> 'typed' AND NOT lists_all_candidates
                THEN round(questions.dem_pct + questions.rep_pct, 6)
        END AS major_party_pct
    FROM questions
    LEFT JOIN core.races AS races USING (race_id)
    LEFT JOIN top_two USING (race_id)
)

-- The ballot nearest the real one has the fewest missing or extra names, and then the fewest extra names.
SELECT
    *,
    rank() OVER (
        PARTITION BY source, poll_id, race_id, population, is_race_matchup, candidates, invalid_reason
        ORDER BY unmatched_count - matched_count, unmatched_count, major_party_pct, ballot
    ) = 1 AS is_nearest_ballot
FROM validated_questions
