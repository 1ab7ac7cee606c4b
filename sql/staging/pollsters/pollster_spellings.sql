-- One row per spelling of a pollster and FiveThirtyEight rating id, which may be null, with the canonical name.
WITH source_names AS (
    SELECT
        pollster, rated_name, pollster_rating_id, source,
        archive IN ('538', 'nyt') AS is_catalogued,
        count(DISTINCT publisher_poll_id) AS poll_count,
        max(mid_date) AS last_date
    FROM raw.poll_answers
    GROUP BY ALL
    UNION ALL
    SELECT
        rated_name AS pollster, rated_name, pollster_rating_id, source,
        pollster_rating_id IS NOT NULL AS is_catalogued,
        0 AS poll_count,
        make_date(release_year, 1, 1) AS last_date
    FROM raw.pollster_ratings
),

aliases AS (
    SELECT pollster, spelling_key, stem, generic_words
    FROM (SELECT pollster, unnest(list_append(spellings, pollster)) AS spelling FROM staging.pollster_aliases)
    JOIN staging.pollster_keys USING (spelling)
    WHERE NOT is_part
),

-- poll_count omits added sources, so that they never change how a built-in spelling resolves.
spellings AS (
    SELECT
        spelling, pollster_rating_id, spelling_key, stem, generic_words,
        bool_or(is_catalogued) AS is_catalogued,
        bool_and(is_added IS TRUE) AS is_added,
        coalesce(sum(poll_count) FILTER (spelling = names.pollster AND is_added IS NOT TRUE), 0) AS poll_count,
        max(last_date) FILTER (spelling = rated_name) AS last_rated_date
    FROM (SELECT *, unnest(list_distinct([pollster, rated_name])) AS spelling FROM source_names) AS names
    JOIN staging.pollster_keys USING (spelling)
    LEFT JOIN staging.source_ranks USING (source)
    WHERE NOT is_part
    GROUP BY ALL
),

aliased_spellings AS (
    SELECT spellings.*, alias
    FROM spellings
    LEFT JOIN (SELECT spelling_key, min(pollster) AS alias FROM aliases GROUP BY ALL) USING (spelling_key)
),

-- A rating id is named by its most frequent alias, or else by its latest name without any university department.
rating_ids AS (
    SELECT
        pollster_rating_id,
        first(spelling ORDER BY is_added, last_rated_date DESC NULLS LAST, spelling) AS latest_name,
        list(spelling ORDER BY length(spelling), spelling)
            FILTER (regexp_matches(spelling, 'University|College')) AS school_names,
        first(alias ORDER BY poll_count DESC, alias) FILTER (alias IS NOT NULL) AS rating_id_alias,
        sum(poll_count) AS pollster_poll_count
    FROM aliased_spellings
    WHERE pollster_rating_id IS NOT NULL
    GROUP BY pollster_rating_id
),

-- `pollster` is null where neither an alias nor a rating id resolves the spelling.
resolved_spellings AS (
    SELECT
        aliased_spellings.*,
        coalesce(
            alias,
            rating_id_alias,
            [school FOR school IN school_names IF starts_with(latest_name, school || ' ')][1],
            latest_name
        ) AS pollster,
        pollster_poll_count
    FROM aliased_spellings
    LEFT JOIN rating_ids USING (pollster_rating_id)
),

pollster_poll_counts AS (
    SELECT pollster, max(pollster_poll_count) AS pollster_poll_count FROM resolved_spellings GROUP BY ALL
),

-- The names that an unresolved spelling can match. The lowest priority number is preferred.
reference_names AS (
    SELECT
        pollster, spelling_key, stem, generic_words,
        1 AS priority,
        coalesce(pollster_poll_count, 0) AS pollster_poll_count
    FROM aliases
    LEFT JOIN pollster_poll_counts USING (pollster)
    UNION ALL
    SELECT
        coalesce(pollster, spelling) AS pollster, spelling_key, stem, generic_words,
        CASE WHEN is_added THEN 4 WHEN pollster IS NULL THEN 3 ELSE 2 END AS priority,
        coalesce(pollster_poll_count, poll_count) AS pollster_poll_count
    FROM resolved_spellings
    WHERE is_catalogued
),

-- A slash marks a partnership in an archive that catalogues its pollsters. In other sources, it separates a client.
unresolved_keys AS (
    SELECT keys.*
    FROM staging.pollster_keys AS keys
    JOIN resolved_spellings USING (spelling)
    WHERE pollster IS NULL AND NOT (is_part AND is_catalogued)
),

matches AS (
    SELECT spelling, is_part, other_parts, pollster, priority, pollster_poll_count, false AS is_stem_match
    FROM unresolved_keys
    JOIN reference_names USING (spelling_key)

    UNION ALL

    -- Generic words may be added or dropped but not changed, and the match must be unique.
    SELECT spelling, is_part, other_parts, pollster, priority, pollster_poll_count, true AS is_stem_match
    FROM unresolved_keys
    JOIN reference_names USING (stem)
    WHERE list_has_all(unresolved_keys.generic_words, reference_names.generic_words)
        OR list_has_all(reference_names.generic_words, unresolved_keys.generic_words)
    QUALIFY count(DISTINCT pollster) OVER (
        PARTITION BY spelling, unresolved_keys.spelling_key, greatest(priority, 2)
    ) = 1
),

-- If several parts of a name match, the one with the most polls is the pollster and the others are its clients.
best_matches AS (
    SELECT spelling, pollster AS matched_pollster, other_parts AS clients
    FROM matches
    QUALIFY row_number() OVER (
        PARTITION BY spelling
        ORDER BY
            is_part, greatest(priority, 2), if(is_part, pollster_poll_count, 0) DESC, is_stem_match, priority,
            pollster_poll_count DESC, pollster, other_parts
    ) = 1
)

SELECT
    spelling,
    pollster_rating_id,
    coalesce(
        pollster,
        matched_pollster,
        first(spelling) OVER (PARTITION BY spelling_key ORDER BY is_added, length(spelling) DESC, spelling)
    ) AS pollster,
    coalesce(resolved_spellings.pollster, matched_pollster) IS NOT NULL AS is_known_pollster,
    if(resolved_spellings.pollster IS NULL, clients, NULL) AS clients
FROM resolved_spellings
LEFT JOIN best_matches USING (spelling)
