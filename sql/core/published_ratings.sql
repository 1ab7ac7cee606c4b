-- The releases of 2016 and 2018 have no rating ids, so a name takes the id that it has in other sources.
WITH inferred_ids AS (
    SELECT spelling AS rated_name, min(pollster_rating_id) AS inferred_id
    FROM staging.pollster_spellings
    GROUP BY ALL
    HAVING count(DISTINCT pollster_rating_id) = 1
),

ratings AS (
    SELECT
        ratings.*,
        spellings.pollster AS canonical_name,
        coalesce(ratings.pollster_rating_id, inferred_id) AS rating_id
    FROM raw.pollster_ratings AS ratings
    JOIN staging.pollster_spellings AS spellings
        ON ratings.rated_name = spellings.spelling
        AND ratings.pollster_rating_id IS NOT DISTINCT FROM spellings.pollster_rating_id
    LEFT JOIN inferred_ids USING (rated_name)
),

added_only_spellings AS (
    SELECT pollster AS spelling, pollster_rating_id
    FROM raw.poll_answers
    JOIN staging.source_ranks USING (source)
    GROUP BY ALL
    HAVING bool_and(is_added)
),

-- FiveThirtyEight applied a rating to the polls with its id, and a pollster can have several ids: CNN has had three.
ids_in_use AS (
    SELECT DISTINCT pollster, pollster_rating_id AS rating_id, cycle
    FROM staging.pollster_names
    ANTI JOIN added_only_spellings USING (spelling, pollster_rating_id)
),

rating_matches AS (
    SELECT ratings.*, pollster, abs(cycle - release_year) AS years_apart
    FROM ratings
    JOIN ids_in_use USING (rating_id)
    UNION ALL
    SELECT *, canonical_name AS pollster, NULL AS years_apart FROM ratings
)

FROM rating_matches
QUALIFY row_number() OVER (
    PARTITION BY release_year, pollster ORDER BY years_apart NULLS LAST, polls DESC, source, line
) = 1
