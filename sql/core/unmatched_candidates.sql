WITH polled_races AS (
    SELECT
        race_id,
        source AS poll_source,
        count(DISTINCT poll_id) AS polls,
        list(DISTINCT place) AS matched_places,
        string_agg(DISTINCT candidate, '; ' ORDER BY candidate) FILTER (place IS NULL) AS other_names
    FROM staging.matched_answers
    WHERE answer = 'candidate'
    GROUP BY ALL
),

added_sources AS (
    SELECT source FROM staging.source_ranks WHERE is_added
)

SELECT
    race_id,
    coalesce(candidate, party) AS candidate,
    source AS candidate_source,
    poll_source,
    polls,
    other_names,
    source IN (FROM added_sources) OR poll_source IN (FROM added_sources) AS involves_added_source
FROM staging.race_candidates
JOIN polled_races USING (race_id)
WHERE place <= 2 AND NOT coalesce(list_contains(matched_places, place), false)
