-- One row per source, race and candidate, summed over the candidate's ballot lines.
WITH ballot_lines AS (
    SELECT results.*, key_in_results AS candidate_key
    FROM raw.results AS results
    JOIN staging.candidate_keys AS keys
        ON results.candidate_id IS NOT DISTINCT FROM keys.candidate_id
        AND results.name_key IS NOT DISTINCT FROM keys.name_key
        AND results.party IS NOT DISTINCT FROM keys.party
),

candidate_totals AS (
    SELECT
        source,
        race_id,
        is_candidate,
        candidate_key,
        min(line) AS line,
        min(candidate) AS candidate,
        min(name_key) AS name_key,
        min(candidate_id) AS candidate_id,
        min(person_id) AS person_id,
        first(party ORDER BY party = 'other', votes DESC NULLS LAST, party) AS party,
        bool_or(is_winner) AS is_winner,
        sum(votes)::BIGINT AS votes,
        sum(pct) AS pct
    FROM ballot_lines
    GROUP BY source, race_id, is_candidate, candidate_key
)

SELECT * REPLACE (
    round(coalesce(pct, 100 * votes / nullif(sum(votes) OVER (PARTITION BY source, race_id), 0)), 6) AS pct
)
FROM candidate_totals
