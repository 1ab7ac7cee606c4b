-- One row per race and candidate, ranked by `place`. The candidates of an undecided race are its named nominees, or
-- else those of its most recently polled match-up.
WITH nominees AS (
    SELECT race_id, source AS reference_source, candidate_key AS reference_key
    FROM staging.selected_results
    WHERE NOT is_decided
),

nominee_matches AS (
    SELECT name_matches.*, reference_key AS nominee_key
    FROM staging.candidate_name_matches AS name_matches
    SEMI JOIN nominees USING (race_id, reference_source, reference_key)
),

undecided_race_answers AS (
    SELECT answers.*, nominee_key
    FROM staging.answers AS answers
    ANTI JOIN (FROM staging.selected_result_sources WHERE is_decided) USING (race_id)
    LEFT JOIN nominee_matches USING (race_id, source, candidate_key)
    WHERE answer = 'candidate' AND NOT is_reallocated
    QUALIFY row_number() OVER (
        PARTITION BY answers.source, question_number, answers.candidate_key
        ORDER BY match_rank, is_same_party DESC, nominee_key, answers.pct DESC, line
    ) = 1
),

-- Among the match-ups of one poll, the one with the largest runner-up share is assumed to be the most likely.
latest_questions AS (
    SELECT race_id, source, question_number
    FROM undecided_race_answers
    GROUP BY race_id, source, question_number
    HAVING count(*) >= 2
    QUALIFY row_number() OVER (
        PARTITION BY race_id
        ORDER BY
            count(nominee_key) DESC,
            bool_or(name_key IS NULL OR name_key LIKE 'generic %'),
            -- An unnamed answer matches any candidate, so its question must not outrank one with names.
            bool_or(name_key IS NULL),
            max(coalesce(end_date, mid_date)) DESC,
            count(*) DESC,
            max(pct, 2)[2] DESC,
            source,
            question_number
    ) = 1
),

latest_answers AS (
    FROM undecided_race_answers SEMI JOIN latest_questions USING (source, question_number)
),

nominee_shares AS (
    SELECT race_id, nominee_key AS candidate_key, max(pct) AS polled_pct FROM latest_answers GROUP BY ALL
),

party_shares AS (
    SELECT race_id, party, max(pct) AS party_pct FROM latest_answers GROUP BY ALL
),

nominee_counts AS (
    SELECT race_id, count(*) AS nominee_count, min(party) AS party FROM staging.selected_results GROUP BY ALL
),

candidates AS (
    SELECT
        results.*,
        true AS is_on_ballot,
        -- A nominee who was never polled is ranked by the share of the party's polled candidate.
        party <> 'other' AND count(polled_pct) OVER party_in_race = 0 AND line = min(line) OVER party_in_race
            AS is_replacement,
        coalesce(results.pct, polled_pct, if(is_replacement, party_pct, NULL)) AS ranking_pct
    FROM staging.selected_results AS results
    LEFT JOIN nominee_shares USING (race_id, candidate_key)
    LEFT JOIN party_shares USING (race_id, party)
    WINDOW party_in_race AS (PARTITION BY race_id, party)

    UNION ALL BY NAME

    -- The polls supply every candidate if no nominee is named, and the opponents if only one is.
    SELECT
        race_id, source, candidate_key, candidate, name_key, latest_answers.party,
        false AS is_on_ballot,
        pct AS ranking_pct
    FROM latest_answers
    LEFT JOIN nominee_counts USING (race_id)
    QUALIFY nominee_count IS NULL OR (
        nominee_count = 1
        AND nominee_key IS NULL
        AND (latest_answers.party <> nominee_counts.party OR count(nominee_key) OVER (PARTITION BY race_id) > 0)
    )
),

-- Without shares, a party's leading candidate is the first that the source lists.
ranked_in_party AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY race_id, party
            ORDER BY is_on_ballot DESC, ranking_pct DESC NULLS LAST, is_winner DESC NULLS LAST, line, candidate_key
        ) AS rank_in_party
    FROM candidates
)

SELECT
    race_id, source, candidate_key, person_id, candidate, name_key, party, pct, votes, is_winner,
    row_number() OVER (
        PARTITION BY race_id
        ORDER BY
            is_on_ballot DESC,
            ranking_pct DESC NULLS LAST,
            is_winner DESC NULLS LAST,
            rank_in_party,
            party = 'other',
            party
    )::INTEGER AS place,
    -- The prefix of the columns of core.races that the candidate fills, if any.
    CASE
        WHEN rank_in_party > 1 THEN NULL
        WHEN party = 'democrat' THEN 'dem'
        WHEN party = 'republican' THEN 'rep'
        WHEN place <= 2 THEN 'ind'
    END AS role
FROM ranked_in_party
