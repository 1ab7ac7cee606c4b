WITH candidates AS (
    SELECT
        race_candidates.*,
        person_ids.person_id AS resolved_person_id,
        races.cycle, races.office, races.state, races.district, races.stage, races.is_special, races.is_decided,
        needs_majority AND max(pct) OVER (PARTITION BY race_id) <= 50 AS is_inconclusive,
        CASE
            WHEN NOT races.is_decided OR races.state = 'US' THEN NULL
            WHEN is_winner IS NOT NULL THEN is_winner
            WHEN is_inconclusive THEN NULL
            ELSE place = 1
        END AS has_won_round
    FROM staging.race_candidates AS race_candidates
    JOIN core.races AS races USING (race_id)
    LEFT JOIN staging.person_ids AS person_ids USING (race_id, candidate_key)
    LEFT JOIN staging.selected_result_sources USING (race_id)
),

runoff_winners AS (
    SELECT cycle, office, state, district, is_special, min(resolved_person_id) AS winner_id
    FROM candidates
    WHERE stage = 'runoff' AND has_won_round
    GROUP BY ALL
)

SELECT
    race_id,
    place,
    resolved_person_id AS person_id,
    candidate,
    name_key,
    party,
    pct,
    votes,
    coalesce(resolved_person_id = winner_id, has_won_round) AS has_won,
    source
FROM candidates
LEFT JOIN runoff_winners
    ON (candidates.cycle, candidates.office, candidates.state, candidates.district, candidates.is_special)
    IS NOT DISTINCT FROM (
        runoff_winners.cycle, runoff_winners.office, runoff_winners.state, runoff_winners.district,
        runoff_winners.is_special
    )
