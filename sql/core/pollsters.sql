WITH spellings AS (
    SELECT pollster, spelling FROM staging.pollster_spellings
    UNION SELECT pollster, unnest(spellings) AS spelling FROM staging.pollster_aliases
),

pollsters AS (
    SELECT pollster FROM staging.pollster_names
    UNION SELECT pollster FROM core.published_ratings
)

SELECT
    pollster,
    string_agg(spelling, '; ' ORDER BY spelling) FILTER (spelling <> pollster) AS other_names,
    pollster IN (SELECT pollster FROM core.published_ratings WHERE is_banned) AS is_banned
FROM pollsters
LEFT JOIN spellings USING (pollster)
GROUP BY pollster
