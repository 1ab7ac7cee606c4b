-- One row per race that has a result or nominees, with its selected source. For a summed national vote, that is the
-- source with the most components.
WITH components AS (
    SELECT *, count(*) OVER (PARTITION BY national_race_id, source) AS source_component_count
    FROM staging.national_vote_components
),

national_races AS (
    SELECT
        national_race_id AS race_id,
        cycle,
        office,
        'US' AS state,
        'general' AS stage,
        false AS is_special,
        false AS is_all_party,
        election_date,
        true AS is_decided,
        bool_or(is_provisional) AS is_provisional,
        bool_and(is_settled) AS is_settled,
        sum(total_votes)::BIGINT AS total_votes,
        first(source ORDER BY source_component_count DESC, source) AS source
    FROM components
    GROUP BY national_race_id, cycle, office, election_date
)

SELECT
    race_id, cycle, office, state, district, stage, is_special, is_all_party, election_date, is_decided,
    is_decided AND is_provisional AS is_provisional,
    is_settled,
    if(is_decided, total_votes, NULL) AS total_votes,
    needs_majority,
    source
FROM staging.validated_vote_counts
ANTI JOIN national_races USING (race_id)
WHERE preference_rank = 1 AND NOT is_known_wrong AND NOT is_missing_from_calendar

UNION ALL BY NAME

FROM national_races
