-- One row per source and race, with the vote count as the source reports it, before validation.
WITH races AS (
    SELECT
        source, race_id, cycle, office, state, district, stage, is_special,
        bool_or(is_all_party) AS is_all_party,
        min(election_date) AS election_date,
        min(layout) AS layout,
        min(districts) AS district_count,
        bool_or(needs_majority) IS TRUE AS needs_majority,
        bool_or(is_later_round) IS TRUE AS is_later_round,
        bool_or(is_decided) IS TRUE AS is_called,
        bool_or(is_provisional) IS TRUE AS is_provisional,
        bool_or(pct > 0 AND votes IS NULL) IS TRUE AS has_missing_votes,
        if(has_missing_votes, min(total_votes), nullif(sum(votes), 0))::BIGINT AS total_votes
    FROM raw.results
    GROUP BY source, race_id, cycle, office, state, district, stage, is_special
),

candidate_summaries AS (
    SELECT
        source,
        race_id,
        count(*) AS candidate_count,
        count(DISTINCT party) FILTER (party <> 'other' AND pct >= 5) = 2 AS has_both_parties,
        count(DISTINCT party) FILTER (party <> 'other') > count(DISTINCT party) FILTER (party <> 'other' AND pct > 0)
            AS has_nominee_without_votes
    FROM staging.result_totals
    WHERE is_candidate
    GROUP BY source, race_id
)

SELECT
    races.* REPLACE (is_provisional OR ages.is_inferred IS TRUE AS is_provisional),
    coalesce(candidate_count, 0) AS candidate_count,
    has_both_parties,
    has_nominee_without_votes
FROM races
LEFT JOIN staging.vote_count_ages AS ages USING (source, race_id)
LEFT JOIN candidate_summaries USING (source, race_id)
