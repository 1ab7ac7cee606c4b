-- One row per polled candidate and each reference candidate in the same race who may be the same person. match_rank 1
-- is the most certain match.
WITH polled_candidates AS (
    SELECT
        race_id, source, candidate_key, name_key,
        min(candidate_id) AS candidate_id,
        min(party) AS party,
        max(pct) AS pct,
        max(mid_date) AS last_poll_date
    FROM staging.answers
    WHERE answer = 'candidate' AND name_key IS NOT NULL
    GROUP BY ALL
),

-- The candidates of an undecided race may come from another source of polls.
reference_candidates AS (
    SELECT race_id, source, candidate_key, candidate_id, name_key, party, pct FROM staging.selected_results
    UNION ALL
    SELECT race_id, source, candidate_key, candidate_id, name_key, party, pct FROM polled_candidates
    ANTI JOIN (FROM staging.selected_result_sources WHERE is_decided) USING (race_id)
),

names AS (
    SELECT race_id, name_key, string_split(name_key, ' ') AS words, words[-1] AS last_word
    FROM (SELECT race_id, name_key FROM polled_candidates UNION SELECT race_id, name_key FROM reference_candidates)
),

-- Only names that share a blocking key are compared. A name's keys are its possible surnames, and its surname with
-- each letter deleted, which two surnames at edit distance 1 have in common. A key with 50 names or more is dropped.
blocking_keys AS (
    FROM (
        SELECT race_id, name_key, unnest(list_append(words[2:], last_word)) AS blocking_key FROM names
        UNION
        SELECT race_id, name_key, last_word[:letter_index - 1] || last_word[letter_index + 1:] AS blocking_key
        FROM names
        JOIN range(1, 30) AS letters (letter_index) ON letter_index <= length(last_word)
    )
    QUALIFY count(*) OVER (PARTITION BY race_id, blocking_key) < 50
),

name_pairs AS (
    SELECT race_id, left_keys.name_key, right_keys.name_key AS reference_name_key
    FROM blocking_keys AS left_keys
    JOIN blocking_keys AS right_keys USING (race_id, blocking_key)
    UNION
    SELECT race_id, name_key, name_key AS reference_name_key FROM names
    UNION
    SELECT race_id, polled_candidates.name_key, reference_candidates.name_key AS reference_name_key
    FROM polled_candidates
    JOIN reference_candidates USING (race_id, candidate_id)
),

compared_pairs AS (
    SELECT
        polled.*,
        reference.source AS reference_source,
        reference.candidate_key AS reference_key,
        polled.party = reference.party AS is_same_party,
        string_split(polled.name_key, ' ') AS words,
        string_split(reference.name_key, ' ') AS reference_words,
        -- A double surname may be shortened to either half.
        words[-1] = reference_words[-1]
            OR list_contains(words[2:], reference_words[-1])
            OR list_contains(reference_words[2:], words[-1]) AS is_same_surname,
        length(words[-1]) >= 5 AND damerau_levenshtein(words[-1], reference_words[-1]) = 1 AS is_misspelled,
        -- The initial may be that of a middle name, which some people use as their first.
        contains(' ' || array_to_string(words[:-2], ' '), ' ' || reference_words[1][1])
            OR contains(' ' || array_to_string(reference_words[:-2], ' '), ' ' || words[1][1]) AS is_same_initial,
        least(len(words), len(reference_words)) = 1 AS is_surname_only,
        CASE
            WHEN polled.name_key = reference.name_key THEN 2
            WHEN is_same_surname AND is_same_initial AND NOT is_surname_only THEN 3
            WHEN is_same_surname AND is_surname_only THEN 4
            WHEN is_misspelled AND is_same_party AND (is_same_initial OR is_surname_only) THEN 5
        END AS name_match_rank,
        -- A leading and a minor candidate with the same name are distinguished by their shares.
        greatest(polled.pct, reference.pct) > 3 * least(polled.pct, reference.pct) + 10 AS has_share_mismatch,
        CASE
            WHEN polled.candidate_id = reference.candidate_id THEN 1
            WHEN has_share_mismatch THEN name_match_rank + 4
            ELSE name_match_rank
        END AS match_rank
    FROM polled_candidates AS polled
    JOIN name_pairs USING (race_id, name_key)
    JOIN reference_candidates AS reference
        ON name_pairs.race_id = reference.race_id AND name_pairs.reference_name_key = reference.name_key
)

SELECT race_id, source, candidate_key, reference_source, reference_key, match_rank, is_same_party
FROM compared_pairs
WHERE match_rank IS NOT NULL
-- Each candidate_id of a source is a different person, so only the best of them can match a reference candidate.
QUALIFY candidate_id IS NULL OR row_number() OVER (
    PARTITION BY race_id, source, reference_source, reference_key
    ORDER BY match_rank, is_same_party DESC, last_poll_date DESC, pct DESC, candidate_key
) = 1
