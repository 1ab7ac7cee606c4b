-- One row per question and answer, with the row of staging.race_candidates that the answer matches, if any.
WITH name_matches AS (
    SELECT matches.race_id, matches.source, matches.candidate_key, place
    FROM staging.candidate_name_matches AS matches
    JOIN staging.race_candidates AS candidates
        ON matches.race_id = candidates.race_id
        AND matches.reference_source = candidates.source
        AND matches.reference_key = candidates.candidate_key
    QUALIFY row_number() OVER (
        PARTITION BY matches.race_id, matches.source, matches.candidate_key
        ORDER BY match_rank, is_same_party DESC, place
    ) = 1
),

-- The candidate_key of an unnamed answer is its party, and it matches that party's leading candidate.
party_matches AS (
    SELECT race_id, party AS candidate_key, min(place) AS place
    FROM staging.race_candidates
    GROUP BY ALL
),

matched_answers AS (
    SELECT
        answers.*,
        CASE WHEN answer = 'candidate' THEN coalesce(name_matches.place, party_matches.place) END AS place
    FROM staging.answers AS answers
    LEFT JOIN name_matches USING (race_id, source, candidate_key)
    LEFT JOIN party_matches USING (race_id, candidate_key)
)

SELECT matched_answers.*, candidates.role, candidates.candidate AS matched_candidate
FROM matched_answers
LEFT JOIN staging.race_candidates AS candidates USING (race_id, place)
