-- One row per race and candidate in the race's selected source. In an undecided race, these are the nominees.
WITH reported_results AS (
    SELECT
        race_id, source, is_decided, candidate_key, candidate_id, person_id, candidate, name_key, party, line,
        if(is_decided, is_winner, NULL) AS is_winner,
        if(is_decided, votes, NULL) AS votes,
        if(is_decided, pct, NULL) AS pct
    FROM staging.result_totals
    JOIN staging.selected_result_sources USING (race_id, source)
    WHERE is_candidate AND race_id NOT IN (SELECT national_race_id FROM staging.national_vote_components)
),

-- The national House vote is summed by party. Minor presidential candidates are summed by surname, because sources
-- differ in the rest of the name.
national_totals AS (
    SELECT
        national_race_id AS race_id,
        if(party = 'other', string_split(name_key, ' ')[-1], party) AS national_key,
        party,
        first(
            { 'candidate': candidate, 'name_key': name_key, 'candidate_id': candidate_id, 'person_id': person_id }
            ORDER BY votes DESC NULLS LAST, totals.race_id, candidate_key
        ) FILTER (office = 'president') AS person,
        sum(votes)::BIGINT AS votes
    FROM staging.national_vote_components
    JOIN staging.result_totals AS totals USING (source, race_id)
    WHERE is_candidate AND (office = 'president' OR party <> 'other')
    GROUP BY national_race_id, national_key, party
)

FROM reported_results

UNION ALL BY NAME

SELECT
    race_id,
    source,
    is_decided,
    national_key AS candidate_key,
    person.*,
    party,
    votes,
    round(100 * votes / total_votes, 6) AS pct
FROM national_totals
JOIN staging.selected_result_sources USING (race_id)
